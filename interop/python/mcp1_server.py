"""The smallest server that runs on every 1.x release of the official Python SDK from 1.9."""

import asyncio

from mcp.server.fastmcp import FastMCP
from mcp.types import ToolAnnotations

from common import port_option

port = port_option()
server = FastMCP("hello", port=port or 0, host="127.0.0.1", log_level="WARNING")


@server.tool(annotations=ToolAnnotations(readOnlyHint=True))
async def hello(name: str) -> str:
    """Says hello, slowly enough to be cancelled."""
    await asyncio.sleep(0.2)
    return f"Hello, {name}!"


@server.resource("hello://greeting")
def greeting() -> str:
    return "Hello!"


server.run("stdio" if port is None else "streamable-http")
