"""A notebook server on FastMCP, which serves both eras."""

import asyncio
from typing import Annotated

from fastmcp import Context, FastMCP
from fastmcp.exceptions import NotFoundError
from mcp_types import (
    CompletionArgument,
    ElicitRequest,
    ElicitRequestFormParams,
    ElicitResult,
    Icon,
    InputRequiredResult,
)
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import BaseModel, Field

from common import ICON, LANGUAGES, port_option

READ_ONLY = {"readOnlyHint": True}
QUESTION = "What is your name?"
icons = [Icon(src=ICON, mime_type="image/png", sizes=["1x1"])]
app = FastMCP("notebook", version="1.0.0", icons=icons)
notes = {"0": "Buy milk."}


class Sum(BaseModel):
    sum: float


class Person(BaseModel):
    name: str


@app.tool(annotations=READ_ONLY, icons=icons)
def add(a: float, b: float) -> Sum:
    """Adds two numbers."""
    return Sum(sum=a + b)


@app.tool(annotations=READ_ONLY)
def weather(region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})]) -> str:
    """Tells the weather in a region."""
    return f"It is sunny in {region}."


@app.tool(annotations=READ_ONLY)
async def count(ctx: Context, to: Annotated[int, Field(ge=1, le=10)] = 3) -> str:
    """Counts, with progress and logging."""
    for step in range(1, to + 1):
        await ctx.info(f"reached {step}")
        await ctx.report_progress(step, to)
        await asyncio.sleep(0.02)
    return f"Counted to {to}."


@app.tool(annotations=READ_ONLY)
async def greet(ctx: Context) -> str | InputRequiredResult:
    """Asks for your name and greets you."""
    if ctx.request_context and ctx.request_context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
        reply = await ctx.elicit(QUESTION, Person)
        return f"Hello, {reply.data.name if reply.action == 'accept' else 'stranger'}!"
    answer = (ctx.input_responses or {}).get("person")
    if isinstance(answer, ElicitResult):
        return f"Hello, {(answer.content or {}).get('name', 'stranger')}!"
    form = ElicitRequestFormParams(message=QUESTION, requested_schema=Person.model_json_schema())
    return InputRequiredResult(input_requests={"person": ElicitRequest(params=form)})


@app.tool
def add_note(note: str) -> str:
    """Saves a note."""
    key = str(len(notes))
    notes[key] = note
    return f"Saved as note {key}."


@app.resource("notes://all", name="notes", mime_type="text/plain")
def all_notes() -> str:
    return "\n".join(notes.values())


@app.resource("notes://note/{id}")
def note(id: str) -> str:
    if id not in notes:
        raise NotFoundError("No such note")
    return notes[id]


@app.prompt
def review(language: str) -> str:
    """Asks for a code review."""
    return f"Review my {language} code."


@app.completion
def complete(_reference: object, argument: CompletionArgument, _context: object) -> list[str] | None:
    return [name for name in LANGUAGES if name.startswith(argument.value)] if argument.name == "language" else None


# The banner looks for a newer release online.
if (port := port_option()) is None:
    app.run(show_banner=False)
else:
    app.run("http", port=port, show_banner=False, log_level="warning")
