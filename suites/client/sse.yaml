- id: client-sse/endpoint
  title: Over HTTP+SSE, messages go to the URI in the endpoint event
  level: must
  revisions: 2024-11-05
  transports: [http, sse]
  requirements: [client-sse.posts-to-endpoint, client-sse.fallback]
  why: The query is how the server finds the stream.
  fix: Resolve the URI against that of the stream, and change nothing in it.
  faults: [client-drops-endpoint-query]
