"""A notebook server on the official Python SDK, which serves both eras."""

import asyncio
from typing import Annotated

from mcp.server.mcpserver import Context, Elicit, Icon, MCPServer, Resolve
from mcp.server.mcpserver.exceptions import ResourceNotFoundError
from mcp.types import Completion, CompletionArgument, ToolAnnotations
from pydantic import BaseModel, Field

from common import ICON, LANGUAGES, port_option

READ_ONLY = ToolAnnotations(read_only_hint=True)
icons = [Icon(src=ICON, mime_type="image/png", sizes=["1x1"])]
server = MCPServer("notebook", version="1.0.0", icons=icons, log_level="WARNING")
notes = {"0": "Buy milk."}


class Sum(BaseModel):
    sum: float


class Person(BaseModel):
    name: str


@server.tool(annotations=READ_ONLY, icons=icons)
def add(a: float, b: float) -> Sum:
    """Adds two numbers."""
    return Sum(sum=a + b)


@server.tool(annotations=READ_ONLY)
def weather(region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})]) -> str:
    """Tells the weather in a region."""
    return f"It is sunny in {region}."


@server.tool(annotations=READ_ONLY)
async def count(ctx: Context, to: Annotated[int, Field(ge=1, le=10)] = 3) -> str:
    """Counts, with progress and logging."""
    for step in range(1, to + 1):
        await ctx.info(f"reached {step}")
        await ctx.report_progress(step, to)
        await asyncio.sleep(0.02)
    return f"Counted to {to}."


def ask_for_name() -> Elicit[Person]:
    return Elicit("What is your name?", Person)


@server.tool(annotations=READ_ONLY)
def greet(person: Annotated[Person, Resolve(ask_for_name)]) -> str:
    """Asks for your name and greets you."""
    return f"Hello, {person.name}!"


@server.tool()
def add_note(note: str) -> str:
    """Saves a note."""
    key = str(len(notes))
    notes[key] = note
    return f"Saved as note {key}."


@server.resource("notes://all", name="notes", mime_type="text/plain")
def all_notes() -> str:
    return "\n".join(notes.values())


@server.resource("notes://note/{id}")
def note(id: str) -> str:
    if id not in notes:
        raise ResourceNotFoundError("No such note")
    return notes[id]


@server.prompt()
def review(language: str) -> str:
    """Asks for a code review."""
    return f"Review my {language} code."


async def complete(_reference: object, argument: CompletionArgument, _context: object) -> Completion | None:
    if argument.name != "language":
        return None
    return Completion(values=[name for name in LANGUAGES if name.startswith(argument.value)])


server.completion()(complete)  # type: ignore[no-untyped-call]  # The SDK leaves this decorator untyped.

if (port := port_option()) is None:
    server.run()
else:
    server.run("streamable-http", port=port)
