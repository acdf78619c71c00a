- id: client-sse.posts-to-endpoint
  level: must
  revisions: 2024-11-05
  page: basic/transports#http-with-sse
  text: Every message is posted to the URI from the endpoint event.

- id: client-sse.deprecated
  level: should
  revisions: modern
  page: basic/transports/streamable-http#backward-compatibility
  text: A new implementation does not take up HTTP+SSE, and an existing one moves to Streamable HTTP.
  unseen: The wire does not show whether an implementation is new or plans to migrate.

- id: client-sse.fallback
  level: advice
  revisions: 2025-03-26..
  page: basic/transports/streamable-http#backward-compatibility
  earlier:
    2025-11-25: basic/transports#backwards-compatibility
  text: A client that supports HTTP+SSE tries it with a GET after its POST gets 400, 404 or 405 without a modern error.
