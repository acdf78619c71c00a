"""Lists, calls, reads and answers questions on the reference gateway, with the official Python SDK.

usage: gateway_client.py modern|legacy URL
"""

import asyncio
import sys

from mcp import Client
from mcp.types import ElicitRequestFormParams, ElicitRequestParams, ElicitResult

from common import fill


async def main(is_modern: bool, url: str) -> None:
    questions = []

    async def answer(context: object, params: ElicitRequestParams) -> ElicitResult:
        assert isinstance(params, ElicitRequestFormParams)
        questions.append(params.message)
        return ElicitResult(action="accept", content=fill(params.requested_schema))

    async with Client(url, elicitation_callback=answer, mode="auto" if is_modern else "legacy") as client:
        assert client.protocol_version == ("2026-07-28" if is_modern else "2025-11-25")
        page = await client.list_tools()
        while page.next_cursor is not None:
            page = await client.list_tools(cursor=page.next_cursor)
        assert page.tools[-1].name == "whoami"
        assert (await client.list_prompts()).prompts[0].name == "code_review"
        assert (await client.list_resources()).resources[0].name == "about"

        assert (await client.call_tool("add", {"a": 2, "b": 3})).structured_content == {"sum": 5}
        routed = {"region": "nörth", "shard": 7, "routing": {"tenant": "acme"}}
        assert not (await client.call_tool("echo_headers", routed)).is_error
        assert len((await client.call_tool("show_content")).content) == 6
        assert '"text":"hello"' in (await client.read_resource("demo://echo/hello")).model_dump_json()

        assert "color" in (await client.call_tool("request_rounds")).model_dump_json()
        assert "Hello, text" in (await client.read_resource("demo://greeting")).model_dump_json()
        assert "about text" in (await client.get_prompt("poem")).model_dump_json()
        assert len(questions) == 4


asyncio.run(main(sys.argv[1] == "modern", sys.argv[2]))
