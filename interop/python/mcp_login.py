"""Logs in to the reference gateway and steps up to its extra scope, on the official Python SDK."""

import asyncio
import sys

import httpx2
from mcp import Client
from mcp.client.oauth import BrowserAuth


async def browse(url: str) -> None:
    """Stands in for a browser, which is enough for a server that approves without a page."""
    async with httpx2.AsyncClient(follow_redirects=True, trust_env=False) as browser:
        await browser.get(url)


async def main() -> int:
    async with Client(sys.argv[1], auth=BrowserAuth("caller", open_url=browse)) as client:
        await client.list_tools()
        result = await client.call_tool(sys.argv[2], {})
        print(result.content)
        return int(result.is_error)


sys.exit(asyncio.run(main()))
