"""What the programs in this folder share. Nothing here touches an SDK."""

import argparse
import sys
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

ICON = (
    "data:image/png;base64,"
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
LANGUAGES = ["javascript", "python", "rust"]
SAMPLES: dict[str, object] = {"string": "text", "integer": 1, "number": 1, "boolean": True, "array": [], "object": {}}


def port_option() -> int | None:
    """The port after `--port`. Without one, a server speaks stdio."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--port", type=int)
    port: int | None = parser.parse_args().port
    return port


def target() -> str | list[str]:
    """The server that a client is to use: a URL as the last argument, or else a command line."""
    if len(sys.argv) < 2:
        sys.exit("expected a URL or a server command")
    return sys.argv[-1] if sys.argv[-1].startswith(("http:", "https:")) else sys.argv[1:]


def _sample(schema: Mapping[str, Any]) -> object:
    stated = [schema.get("default"), *schema.get("examples", []), schema.get("const"), *schema.get("enum", [])]
    return next((value for value in stated if value is not None), SAMPLES.get(str(schema.get("type"))))


def fill(schema: Mapping[str, Any]) -> dict[str, Any]:
    """Plausible values for the top-level properties of a schema, as a model might write them."""
    values = {name: _sample(inner) for name, inner in schema.get("properties", {}).items() if isinstance(inner, dict)}
    return {name: value for name, value in values.items() if value is not None}


async def call_each(
    tools: Iterable[tuple[str, Mapping[str, Any]]], call: Callable[[str, dict[str, Any]], Awaitable[object]]
) -> int:
    """Calls every tool, given as name and input schema, going on after a failure. Returns the exit status."""
    status = 0
    for name, schema in tools:
        try:
            await call(name, fill(schema))
            print(f"called {name}")
        except Exception as error:
            print(f"{name}: {error!r}", file=sys.stderr)
            status = 1
    return status
