"""Stands in for a browser, which is enough for a server that approves without a page."""

import httpx2


async def browse(url: str) -> None:
    # The client may not be listening for the redirect yet.
    transport = httpx2.AsyncHTTPTransport(retries=6)
    async with httpx2.AsyncClient(transport=transport, follow_redirects=True, trust_env=False) as browser:
        await browser.get(url)
