"""A FastMCP server with its own authorization server, which approves everyone: for `--login=headless`."""

from fastmcp import FastMCP
from fastmcp.server.auth.providers.in_memory import InMemoryOAuthProvider
from mcp.server.auth.settings import ClientRegistrationOptions
from mcp.types import ToolAnnotations

from common import port_option

port = port_option() or 3000
registration = ClientRegistrationOptions(enabled=True)
auth = InMemoryOAuthProvider(base_url=f"http://127.0.0.1:{port}", client_registration_options=registration)
server = FastMCP("protected", version="1.0.0", auth=auth)


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def add(a: float, b: float) -> float:
    """Adds two numbers."""
    return a + b


server.run("http", port=port, show_banner=False, log_level="warning")
