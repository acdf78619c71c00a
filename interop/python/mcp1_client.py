"""The smallest HTTP client with OAuth on release 1.10 of the official Python SDK."""

import asyncio
import sys

import httpx
from mcp import ClientSession
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamablehttp_client
from mcp.shared.auth import OAuthClientInformationFull, OAuthClientMetadata, OAuthToken
from pydantic import AnyUrl

from common import call_each


class Host:
    """Keeps tokens in memory, and stands in for a browser at a server that approves at once."""

    tokens: OAuthToken | None = None
    client: OAuthClientInformationFull | None = None
    callback = httpx.QueryParams()

    async def get_tokens(self) -> OAuthToken | None:
        return self.tokens

    async def set_tokens(self, tokens: OAuthToken) -> None:
        self.tokens = tokens

    async def get_client_info(self) -> OAuthClientInformationFull | None:
        return self.client

    async def set_client_info(self, client_info: OAuthClientInformationFull) -> None:
        self.client = client_info

    async def visit(self, url: str) -> None:
        async with httpx.AsyncClient() as browser:
            self.callback = httpx.URL((await browser.get(url)).headers["location"]).params

    async def code_and_state(self) -> tuple[str, str | None]:
        return self.callback["code"], self.callback.get("state")


async def use(url: str, auth: httpx.Auth | None) -> int:
    async with streamablehttp_client(url, auth=auth) as (read, write, _), ClientSession(read, write) as session:
        await session.initialize()
        tools = (await session.list_tools()).tools
        return await call_each(((tool.name, tool.inputSchema) for tool in tools), session.call_tool)


def is_challenge(error: BaseException) -> bool:
    return isinstance(error, httpx.HTTPStatusError) and error.response.status_code == httpx.codes.UNAUTHORIZED


async def main(url: str) -> int:
    # Given a provider, this release authorizes before its first request, which fails on an open server.
    try:
        return await use(url, None)
    except ExceptionGroup as errors:
        if errors.subgroup(is_challenge) is None:
            raise
    host = Host()
    metadata = OAuthClientMetadata(client_name="caller", redirect_uris=[AnyUrl("http://localhost:3000/callback")])
    return await use(url, OAuthClientProvider(url, metadata, host, host.visit, host.code_and_state))


sys.exit(asyncio.run(main(sys.argv[-1])))
