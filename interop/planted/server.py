"""A server on the official Python SDK with the bugs that bugs.tsv lists. With --sound it is their bug-free twin."""

import argparse
import asyncio
import itertools
import json
import os
from typing import Annotated, Literal, cast

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, Field

parser = argparse.ArgumentParser()
parser.add_argument("--port", type=int)
parser.add_argument("--sound", action="store_true")
options = parser.parse_args()
BUGGY: bool = not options.sound

server = MCPServer("planted", version="1.0.0", log_level="CRITICAL")
serials = itertools.count(1)
ticks = itertools.count(1)
notes: dict[int, str | None] = {}
files: dict[str, list[str]] = {}
accounts: dict[str, list[int]] = {}
settings = {"theme": "light"}


class Note(BaseModel):
    id: int


class Spread(BaseModel):
    spread: float


@server.tool()
async def convert(degrees: float, unit: Literal["celsius", "fahrenheit", "kelvin", "rankine"]) -> str:
    """Names a temperature."""
    symbols = {"celsius": "C", "fahrenheit": "F", "rankine": "R"} | ({} if BUGGY else {"kelvin": "K"})
    return f"{degrees} {symbols[unit]}"


@server.tool()
async def percentile(rank: Annotated[int, Field(ge=0, le=100)]) -> str:
    """Looks up a percentile."""
    return str(list(range(100 if BUGGY else 101))[rank])


@server.tool()
async def initial(word: str) -> str:
    """Gives the first letter."""
    return word[0] if BUGGY else word[:1]


@server.tool()
async def frame(payload: str) -> str:
    """Gives the length prefix of a payload."""
    return len(payload).to_bytes(1 if BUGGY else 8).hex()


@server.tool()
async def average(values: list[int]) -> str:
    """Averages whole numbers."""
    return str(sum(values) // len(values) if values or BUGGY else 0)


@server.tool()
async def encode(text: str) -> str:
    """Encodes text as code units."""
    return b"".join(ord(character).to_bytes(2 if BUGGY else 4) for character in text[:20]).hex()


@server.tool()
async def greet(person: str, title: str | None = None) -> str:
    """Greets a person."""
    return f"Hello, {cast('str', title if BUGGY else title or '').strip()} {person}"


@server.tool()
async def ship(
    carrier: Literal["post", "courier", "freight"], zone: Literal["home", "near", "far"], fragile: bool
) -> str:
    """Prices a parcel."""
    boxes = 0 if BUGGY and (carrier, zone, fragile) == ("freight", "far", True) else 1
    return str(12 // boxes)


@server.tool()
async def search(query: str) -> str:
    """Searches the catalog. The query everything lists it all."""
    return str(settings["all"] if BUGGY and query == "everything" else [])


@server.tool()
async def split(parts: Annotated[int, Field(ge=0, le=9)] = 2) -> str:
    """Splits the work."""
    if BUGGY and parts == 0:
        await asyncio.Event().wait()
    return f"Split into {parts}."


@server.tool()
async def scale(factor: int) -> str:
    """Scales the picture."""
    if BUGGY and factor < 0:
        os._exit(70)
    return "Scaled."


@server.tool()
async def spread(low: Annotated[int, Field(ge=0, le=50)], high: Annotated[int, Field(ge=0, le=50)]) -> Spread:
    """Measures a range."""
    return cast("Spread", {"spread": "none"}) if BUGGY and low > high else Spread(spread=high - low)


@server.tool()
async def rate(stars: Annotated[int, Field(json_schema_extra={"minimum": 1, "maximum": 5})]) -> str:
    """Rates the service."""
    if stars < 1 or (stars > 5 and not BUGGY):
        raise ToolError("Give from 1 to 5 stars")
    return "Thanks."


@server.tool()
async def create_note(text: str) -> Note:
    """Saves a note."""
    notes[key := next(serials)] = text
    return Note(id=key)


@server.tool()
async def delete_note(id: int) -> str:
    """Deletes a note."""
    if notes.get(id) is None:
        raise ToolError("No such note")
    notes[id] = None
    return "Deleted."


@server.tool()
async def read_note(id: int) -> str:
    """Reads a note."""
    if id not in notes or (notes[id] is None and not BUGGY):
        raise ToolError("No such note")
    return cast("str", notes[id]).strip()


@server.tool(structured_output=False)
async def open_log() -> str:
    """Opens a log."""
    files[handle := f"log-{os.urandom(4).hex()}"] = ["open"]
    return f"Opened {handle} for writing."


@server.tool()
async def close_log(log: str) -> str:
    """Closes a log."""
    if log not in files or not (files[log] or BUGGY):
        raise ToolError("That log is not open")
    return f"It was {files[log].pop()}."


@server.tool()
async def tick() -> str:
    """Advances the clock."""
    return str(1 // (next(ticks) - 25) if BUGGY else 0)


@server.tool()
async def set_theme(theme: Literal["light", "dark", "contrast"]) -> str:
    """Chooses the theme."""
    settings["theme"] = theme
    return "Chosen."


@server.tool()
async def render(heading: str) -> str:
    """Renders a heading in the theme."""
    colours = {"light": "black", "dark": "white"} | ({} if BUGGY else {"contrast": "yellow"})
    return f"{heading} in {colours[settings['theme']]}"


@server.tool(structured_output=False)
async def open_account() -> str:
    """Opens an account with one coin in it."""
    accounts[key := os.urandom(8).hex()] = [1]
    return json.dumps({"account": {"id": key}})


@server.tool()
async def withdraw(account_id: str) -> str:
    """Takes a coin out."""
    if not (coins := accounts.get(account_id)):
        raise ToolError("Nothing to withdraw")
    if BUGGY:
        await asyncio.sleep(0.02)
    return f"Took {coins.pop()}."


@server.tool()
async def divide(a: int, b: int) -> str:
    """Divides. It has no bug: its error is deliberate."""
    if b == 0:
        raise ToolError("division by zero")
    return str(a // b)


@server.tool()
async def export(quality: Literal["draft", "print"]) -> str:
    """Exports the catalog. It has no bug: it is slow."""
    await asyncio.sleep(3 if quality == "print" else 0)
    return "Exported."


if options.port is None:
    server.run()
else:
    server.run("streamable-http", port=options.port)
