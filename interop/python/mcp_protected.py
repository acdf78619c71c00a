"""A resource server on the official Python SDK, which trusts the issuer of `mcpassay server --mint`."""

import asyncio
import os

import jwt
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

from common import port_option

port = port_option() or 3000
issuer, resource = os.environ["MCPASSAY_ISSUER"], f"http://127.0.0.1:{port}/mcp"
keys = jwt.PyJWKClient(os.environ["MCPASSAY_JWKS_URL"])


class Verifier:
    async def verify_token(self, token: str) -> AccessToken | None:
        try:
            key = await asyncio.to_thread(keys.get_signing_key_from_jwt, token)
            claims = jwt.decode(token, key, algorithms=["ES256"], audience=resource, issuer=issuer)
        except jwt.PyJWTError:
            return None
        scopes = claims.get("scope", "").split()
        return AccessToken(token=token, client_id=claims["client_id"], subject=claims["sub"], scopes=scopes)


settings = {"issuer_url": issuer, "resource_server_url": resource, "required_scopes": ["notes:read"]}
auth = AuthSettings.model_validate({**settings, "validate_token_resource": False})
server = MCPServer("protected", version="1.0.0", token_verifier=Verifier(), auth=auth, log_level="WARNING")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def add(a: float, b: float) -> float:
    """Adds two numbers."""
    return a + b


server.run("streamable-http", port=port)
