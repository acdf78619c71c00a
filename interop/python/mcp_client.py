"""Lists tools and calls each, on the official Python SDK."""

import asyncio
import sys

from mcp import Client, StdioServerParameters
from mcp.client.oauth import BrowserAuth
from mcp.types import ElicitRequestFormParams, ElicitRequestParams, ElicitResult

from browser import browse
from common import call_each, fill, target


async def answer(context: object, params: ElicitRequestParams) -> ElicitResult:
    if isinstance(params, ElicitRequestFormParams):
        return ElicitResult(action="accept", content=fill(params.requested_schema))
    return ElicitResult(action="decline")


async def main() -> int:
    named = target()
    server = named if isinstance(named, str) else StdioServerParameters(command=named[0], args=named[1:])
    auth = BrowserAuth("caller", open_url=browse) if isinstance(named, str) else None
    async with Client(server, auth=auth, elicitation_callback=answer) as client:
        # This SDK leaves paging to its caller.
        page = await client.list_tools()
        tools = list(page.tools)
        while page.next_cursor is not None:
            page = await client.list_tools(cursor=page.next_cursor)
            tools += page.tools
        return await call_each(((tool.name, tool.input_schema) for tool in tools), client.call_tool)


sys.exit(asyncio.run(main()))
