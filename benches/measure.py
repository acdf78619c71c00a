"""Starting servers and measuring commands, for `bench.py`."""

import asyncio
import os
import socket
import statistics
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count

Command = list[str]
_ports = count(3100)


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    memory_mib: float

    def __str__(self) -> str:
        return f"{self.wall:.3f} s wall, {self.cpu:.3f} s CPU, {self.memory_mib:.0f} MiB"


def measure(command: Command, runs: int = 5) -> Cost:
    """The medians of `runs` runs. CPU and memory include the children that the command waited for."""
    costs = [_measure_once(command) for _ in range(runs)]
    return Cost(*(statistics.median(getattr(cost, part) for cost in costs) for part in ("wall", "cpu", "memory_mib")))


def _measure_once(command: Command) -> Cost:
    started = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1):
        raise RuntimeError(f"{command} reached no verdict: exit {child.returncode}")
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


@contextmanager
def serving(command: Command) -> Iterator[int]:
    """Runs `command --port N` until the block ends, and gives N."""
    port = next(_ports)
    server = subprocess.Popen([*command, "--port", str(port)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while server.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.05)
        yield port
    finally:
        server.kill()
        server.wait()


def delayed(port: int, round_trip: float) -> int:
    """A port that leads to `port` with every request held back for `round_trip` seconds."""
    front = socket.create_server(("127.0.0.1", 0))

    async def pipe(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, delay: float) -> None:
        with suppress(OSError):
            while chunk := await reader.read(1 << 20):
                await asyncio.sleep(delay)
                writer.write(chunk)
        writer.close()

    async def relay(from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        from_server, to_server = await asyncio.open_connection("127.0.0.1", port)
        to_client.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        await asyncio.gather(pipe(from_client, to_server, round_trip), pipe(from_server, to_client, 0))

    async def serve() -> None:
        await (await asyncio.start_server(relay, sock=front)).serve_forever()

    threading.Thread(target=asyncio.run, args=(serve(),), daemon=True).start()
    return int(front.getsockname()[1])


def url(port: int) -> str:
    return f"http://127.0.0.1:{port}/mcp"
