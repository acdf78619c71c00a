- id: sse/endpoint-event
  title: The event stream names its POST endpoint with a URI
  level: must
  revisions: 2024-11-05
  transports: [sse]
  requirements: [sse.endpoint-event, sse.two-endpoints]
  why: Strict clients cannot post to anything else.
  fix: Send an `endpoint` event whose data is a URI, percent-encoded.
  faults: [endpoint-not-a-uri]

- id: sse/message-events
  title: Each message event holds JSON
  level: must
  revisions: legacy
  transports: [sse]
  requirements: [jsonrpc.envelope, sse.message-events]
  why: Clients report anything else as an error, or disconnect.
  fix: Send only JSON-RPC as `message` events. Use comment lines to keep the stream alive.
  faults: [event-not-json]

- id: sse/origin-checked
  title: A foreign Origin is refused on both endpoints
  level: must
  revisions: 2024-11-05
  transports: [sse]
  requirements: [sse.origin-validated]
  why: Through DNS rebinding, any web page could drive a server on the user's machine.
  fix: Compare Origin with an allow-list on the GET and on every POST.
  faults: [origin-ignored, origin-ignored-on-get]
