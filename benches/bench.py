"""Measures mcpassay from outside, with its peers in the same run. Start it with `benches/run`."""

import http.client
import json
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from measure import delayed, measure, serving, url

MCPASSAY = sys.argv[1]
RUN = str(Path(__file__).parent.parent / "interop" / "run")
GATEWAY = [MCPASSAY, "reference", "server"]
CALL_HEADERS = {
    "Accept": "application/json, text/event-stream",
    "Content-Type": "application/json",
    "MCP-Protocol-Version": "2026-07-28",
    "Mcp-Method": "tools/call",
    "Mcp-Name": "add",
}
META = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
PARAMS = {"name": "add", "arguments": {"a": 1, "b": 2}, "_meta": META}
CALL = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": PARAMS})


def official() -> None:
    for name in ("ts-server", "mcp-server"):
        with serving([RUN, name]) as port:
            for revision in ("2025-11-25", "2026-07-28"):
                suite = [RUN, "conformance", "server", "--url", url(port), "--suite", "all", "--spec-version", revision]
                theirs, ours = measure(suite, 3), measure([MCPASSAY, "server", url(port), "--revision", revision])
                ratios = theirs.wall / ours.wall, theirs.cpu / ours.cpu, theirs.memory_mib / ours.memory_mib
                print(f"{name} at {revision}: ours {ours}; official {theirs}; {' '.join(f'{r:.1f}x' for r in ratios)}")


def commands() -> None:
    print("server --reference:", measure([MCPASSAY, "server", "--reference"]))
    for arguments in (["--help"], ["list"], ["explain", "jsonrpc/envelope"], ["coverage"]):
        print(f"{' '.join(arguments)}:", measure([MCPASSAY, *arguments], 21))


def slow_start() -> None:
    command = [MCPASSAY, "server", "--", "sh", "-c", 'sleep 1; exec "$@"', "sh", RUN, "ts-server"]
    print("ts-server on stdio, started 1 s late (its CPU included):", measure(command, 3))


def far_away() -> None:
    with serving([RUN, "ts-server"]) as port:
        far = url(delayed(port, 0.1))
        for jobs in ("8", "32"):
            print(f"ts-server 100 ms away, --jobs {jobs}:", measure([MCPASSAY, "server", far, "--jobs", jobs], 1))


def catalogs() -> None:
    for tools in ("10", "1000", "10000"):
        with serving([*GATEWAY, "--extra-tools", tools]) as port:
            print(f"the demo and {tools} more tools:", measure([MCPASSAY, "server", url(port)], 3))


def gateway() -> None:
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        script.write(f"wrk.method = 'POST'\nwrk.body = [[{CALL}]]\n")
        script.flush()
        headers = [word for name, value in CALL_HEADERS.items() for word in ("-H", f"{name}: {value}")]
        for name, command in (("gateway", GATEWAY), *((name, [RUN, name]) for name in ("ts-server", "rmcp-server"))):
            with serving(command) as port:
                round_trips(port, 200)
                load = ["wrk", "-t1", "-c16", "-d4s", "-s", script.name, *headers, url(port)]
                _warm_up, output = (subprocess.check_output(load, text=True) for _ in range(2))
                assert "Non-2xx" not in output, output
                print(f"{name}:", *re.findall(r"Requests/sec:\s*(\d+)", output), "calls a second")


def round_trips(port: int, count: int) -> float:
    """The median time of a `tools/call` on one connection, in milliseconds."""
    connection, times = http.client.HTTPConnection("127.0.0.1", port), []
    for _ in range(count):
        started = time.perf_counter()
        connection.request("POST", "/mcp", CALL, CALL_HEADERS)
        assert b'"result"' in connection.getresponse().read()
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


def watch() -> None:
    with serving(GATEWAY) as port, serving([MCPASSAY, "watch", url(port)]) as watched:
        print(f"tools/call: {round_trips(port, 5000):.3f} ms direct, {round_trips(watched, 5000):.3f} ms through watch")


def clients() -> None:
    """Two drivers under both suites: one that starts at once, and one whose start takes half a second."""
    for driver in ([MCPASSAY, "reference", "client"], [RUN, "ts-driver"]):
        print(driver[-1])
        one_driver(driver)


def one_driver(driver: list[str]) -> None:
    """The official suite starts a revision's scenarios all at once, or takes just one."""
    revisions = ("2025-11-25", "2026-07-28")
    suite = [RUN, "conformance", "client", "--command", shlex.join(driver)]
    singly = []
    for revision in revisions:
        listed = subprocess.check_output([RUN, "conformance", "list", "--requirements", revision], text=True)
        required = listed.partition("Client scenarios")[2].partition("\n\n")[0]
        names = re.findall(r"- (\S+)", required) + re.findall(r"- ((?!sep-2640)\S+) \[client\]", listed)
        singly += [[*suite, "--spec-version", revision, "--force", "--scenario", name] for name in names]
    ways = {
        "ours": [[MCPASSAY, "client", "--driver", "official", "--", *driver]],
        "official, all at once": [[*suite, "--requirements", revision] for revision in revisions],
        f"official, its {len(singly)} scenarios one by one": singly,
    }
    for way, runs in ways.items():
        costs = [measure(command, 1) for command in runs]
        print(f"  {way}: {sum(cost.wall for cost in costs):.1f} s wall, {sum(cost.cpu for cost in costs):.1f} s CPU")


PARTS: dict[str, Callable[[], None]] = {
    part.__name__: part for part in (official, commands, slow_start, far_away, catalogs, gateway, watch, clients)
}

for chosen in sys.argv[2:] or PARTS:
    print(f"## {chosen}", flush=True)
    PARTS[chosen]()
