- id: client-http.post-each-message
  level: must
  revisions: 2025-03-26..
  page: basic/transports/streamable-http#sending-messages
  earlier:
    2025-11-25: basic/transports#sending-messages-to-the-server
  text: Each message, or batch at 2025-03-26, is sent in a POST of its own to the MCP endpoint.

- id: client-http.accept-both
  level: must
  revisions: 2025-03-26..
  page: basic/transports/streamable-http#sending-messages
  earlier:
    2025-11-25: basic/transports#sending-messages-to-the-server
  text: The Accept header of a POST lists both application/json and text/event-stream.

- id: client-http.content-type
  level: advice
  revisions: 2025-03-26..
  page: basic/transports/streamable-http#sending-messages
  earlier:
    2025-11-25: basic/transports#sending-messages-to-the-server
  text: A POST declares its body as application/json.

- id: client-http.body-single
  level: must
  revisions: modern
  page: basic/transports/streamable-http#sending-messages
  text: The body of a POST is one request or one notification, never a response.

- id: client-http.body-single-legacy
  level: must
  revisions: 2025-06-18..2025-11-25
  page: basic/transports#sending-messages-to-the-server
  text: The body of a POST is one request, notification or response.

- id: client-http.body-batch
  level: must
  revisions: 2025-03-26
  page: basic/transports#sending-messages-to-the-server
  text: The body of a POST is one message, a non-empty array of requests and notifications, or a non-empty array of responses.

- id: client-http.reads-json
  level: must
  revisions: 2025-03-26..
  page: basic/transports/streamable-http#sending-messages
  earlier:
    2025-11-25: basic/transports#sending-messages-to-the-server
  text: The client handles an answer sent as application/json.

- id: client-http.reads-sse
  level: must
  revisions: 2025-03-26..
  page: basic/transports/streamable-http#sending-messages
  earlier:
    2025-11-25: basic/transports#sending-messages-to-the-server
  text: The client handles an answer sent as text/event-stream, in any framing that SSE allows.

- id: client-http.cancel-explicitly
  level: should
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#sending-messages-to-the-server
  text: To cancel a request, the client sends notifications/cancelled instead of only disconnecting.

- id: client-http.reconnects
  level: should
  revisions: 2025-11-25
  page: basic/transports#sending-messages-to-the-server
  text: When the server closes the connection of an unfinished stream after an event id, the client reconnects.

- id: client-http.retry-respected
  level: must
  revisions: 2025-11-25
  page: basic/transports#sending-messages-to-the-server
  text: The client waits as long as the SSE retry field says before it reconnects.

- id: client-http.priming-event
  level: must
  revisions: 2025-11-25
  page: basic/transports#sending-messages-to-the-server
  text: An SSE event with an id and empty data is not treated as a malformed message.

- id: client-http.sse-comments
  level: advice
  revisions: modern
  page: basic/transports/streamable-http#receiving-messages
  text: SSE comment lines are ignored.

- id: client-http.broken-stream-reissued
  level: advice
  revisions: modern
  page: changelog#major-changes
  text: A request whose response stream broke is not resumed; to get its answer, the client sends it again under a new id.

- id: client-http.get-accept
  level: must
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#listening-for-messages-from-the-server
  text: The Accept header of a GET lists text/event-stream.

- id: client-http.get-405-tolerated
  level: advice
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#listening-for-messages-from-the-server
  text: Status 405 in answer to GET or DELETE is not treated as a failure.

- id: client-http.resume-with-last-event-id
  level: should
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#resumability-and-redelivery
  text: To resume a stream, the client sends a GET with the last event id that it received in Last-Event-ID.

- id: client-http.session-id-sent
  level: must
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#session-management
  text: A session id received with the initialize result is sent in Mcp-Session-Id on every later HTTP request.

- id: client-http.session-404-reinitialize
  level: must
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#session-management
  text: After status 404 to a request with a session id, the client starts over with an initialize that has no session id.

- id: client-http.session-deleted
  level: should
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#session-management
  text: A session that is no longer needed is ended with a DELETE that carries its id.

- id: client-http.session-id-guarded
  level: must
  revisions: 2025-11-25
  page: basic/transports#session-management
  text: The session id is kept safe from other parties.
  unseen: Storage is internal to the implementation.

- id: client-http.inspect-400
  level: should
  revisions: modern
  page: basic/transports/streamable-http#backward-compatibility
  text: A client of both eras reads the body of a 400 and falls back to initialize only if it is not a recognised modern error.
