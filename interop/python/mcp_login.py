"""Logs in to the reference gateway and steps up to its extra scope, on the official Python SDK."""

import asyncio
import sys

from mcp import Client
from mcp.client.oauth import BrowserAuth

from browser import browse


async def main() -> int:
    async with Client(sys.argv[1], auth=BrowserAuth("caller", open_url=browse)) as client:
        await client.list_tools()
        result = await client.call_tool(sys.argv[2], {})
        print(result.content)
        return int(result.is_error)


sys.exit(asyncio.run(main()))
