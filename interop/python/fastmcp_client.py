"""Lists tools and calls each, on FastMCP."""

import asyncio
import sys
from functools import partial
from typing import Any

from fastmcp import Client
from fastmcp.client.auth import OAuth
from fastmcp.client.elicitation import ElicitResult
from fastmcp.client.transports import StdioTransport
from mcp_types import ElicitRequestFormParams

from browser import browse
from common import call_each, fill, target


class Unattended(OAuth):
    async def redirect_handler(self, authorization_url: str) -> None:
        self.browsing = asyncio.create_task(browse(authorization_url))


async def answer(_message: str, _response_type: object, params: object, _context: object) -> ElicitResult[Any]:
    if isinstance(params, ElicitRequestFormParams):
        return ElicitResult(action="accept", content=fill(params.requested_schema))
    return ElicitResult(action="decline")


async def main() -> int:
    named = target()
    server = named if isinstance(named, str) else StdioTransport(named[0], named[1:], keep_alive=False)
    auth = Unattended() if isinstance(named, str) else None
    async with Client(server, auth=auth, elicitation_handler=answer) as client:
        tools = ((tool.name, tool.input_schema) for tool in await client.list_tools())
        return await call_each(tools, partial(client.call_tool, raise_on_error=False))


sys.exit(asyncio.run(main()))
