- id: sse.two-endpoints
  level: must
  revisions: 2024-11-05
  page: basic/transports#http-with-sse
  text: The server has an SSE endpoint for its own messages and a POST endpoint for the client's.

- id: sse.endpoint-event
  level: must
  revisions: 2024-11-05
  page: basic/transports#http-with-sse
  text: On a new SSE connection the server sends an endpoint event that holds the URI to post to, which may be relative.

- id: sse.message-events
  level: advice
  revisions: 2024-11-05
  page: basic/transports#http-with-sse
  text: Each message from the server is an SSE event of type message whose data is JSON.

- id: sse.origin-validated
  level: must
  revisions: 2024-11-05
  page: basic/transports#security-warning
  text: The Origin header is checked on both endpoints, and a request from an origin that is not allowed is refused.

- id: sse.binds-loopback
  level: should
  revisions: 2024-11-05
  page: basic/transports#security-warning
  text: A server that runs locally listens on the loopback address only.
  unseen: The endpoint does not show where else the server listens, or whether a container hides that.

- id: sse.authenticates
  level: should
  revisions: 2024-11-05
  page: basic/transports#security-warning
  text: Connections are authenticated.
  unseen: The wire does not show whether an open server is meant to be open or is guarded by other means.

- id: sse.both-transports
  level: advice
  revisions: 2025-03-26..
  page: basic/transports/streamable-http#backward-compatibility
  earlier:
    2025-11-25: basic/transports#backwards-compatibility
  text: A server that also wants older clients keeps its SSE and POST endpoints beside the MCP endpoint.
  unseen: The wire does not show which clients a server means to support.

- id: sse.deprecated
  level: should
  revisions: modern
  page: basic/transports/streamable-http#backward-compatibility
  text: A new implementation does not take up HTTP+SSE, and an existing one moves to Streamable HTTP.
  unseen: The wire does not show whether an implementation is new or plans to migrate.
