- id: http.single-endpoint
  level: must
  revisions: 2025-03-26..
  page: basic/transports/streamable-http
  earlier:
    2025-11-25: basic/transports#streamable-http
  text: One URL path serves as the MCP endpoint and accepts POST.

- id: http.origin-validated
  level: must
  revisions: 2025-03-26..
  page: basic/transports/streamable-http
  earlier:
    2025-11-25: basic/transports#security-warning
  text: The Origin header is checked on every request, and a request from an origin that is not allowed is refused.

- id: http.origin-403
  level: must
  revisions: 2025-11-25..
  page: basic/transports/streamable-http
  earlier:
    2025-11-25: basic/transports#security-warning
  text: A request whose Origin is present and not allowed gets status 403.

- id: http.origin-absent
  level: advice
  revisions: 2025-03-26..
  page: basic/transports/streamable-http
  earlier:
    2025-11-25: basic/transports#security-warning
  text: A request with no Origin header, as clients outside a browser send, is not refused for that.

- id: http.binds-loopback
  level: should
  revisions: 2025-03-26..
  page: basic/transports/streamable-http
  earlier:
    2025-11-25: basic/transports#security-warning
  text: A server that runs locally listens on the loopback address only.
  unseen: The endpoint does not show where else the server listens, or whether a container hides that.

- id: http.authenticates
  level: should
  revisions: 2025-03-26..
  page: basic/transports/streamable-http
  earlier:
    2025-11-25: basic/transports#security-warning
  text: Connections are authenticated.
  unseen: The wire does not show whether an open server is meant to be open or is guarded by other means.

- id: http.request-content-type
  level: must
  revisions: 2025-03-26..
  page: basic/transports/streamable-http#sending-messages
  earlier:
    2025-11-25: basic/transports#sending-messages-to-the-server
  text: A request that the server accepts is answered as application/json or as text/event-stream.

- id: http.json-body
  level: must
  revisions: 2025-03-26..
  page: basic/transports/streamable-http#sending-messages
  earlier:
    2025-11-25: basic/transports#sending-messages-to-the-server
  text: An application/json answer is a single JSON-RPC response, or at 2025-03-26 an array of them for a batch.

- id: http.notification-202
  level: must
  revisions: 2025-03-26..
  page: basic/transports/streamable-http#sending-messages
  earlier:
    2025-11-25: basic/transports#sending-messages-to-the-server
  text: A posted notification that the server accepts gets status 202 and an empty body.

- id: http.response-202
  level: must
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#sending-messages-to-the-server
  text: A posted response that the server accepts gets status 202 and an empty body.

- id: http.refusal-status
  level: must
  revisions: 2025-03-26..
  page: basic/transports/streamable-http#sending-messages
  earlier:
    2025-11-25: basic/transports#sending-messages-to-the-server
  text: A posted notification or response that the server cannot accept gets an HTTP error status.

- id: http.malformed-status
  level: advice
  revisions: 2025-03-26..
  page: basic/transports/streamable-http#sending-messages
  earlier:
    2025-11-25: basic/transports#sending-messages-to-the-server
  text: A body that is not a valid message gets a 4xx status, not a success or a 5xx.

- id: http.stream-primed
  level: should
  revisions: 2025-11-25
  page: basic/transports#sending-messages-to-the-server
  text: An SSE stream that answers a POST starts with an event that has an id and empty data.

- id: http.retry-before-close
  level: should
  revisions: 2025-11-25
  page: basic/transports#sending-messages-to-the-server
  text: The server sends an SSE retry field before it closes the connection of a stream that is not finished.

- id: http.stream-has-response
  level: should
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#sending-messages-to-the-server
  text: The SSE stream opened for a request eventually carries its response, at 2025-11-25 possibly after being resumed.

- id: http.stream-open-until-response
  level: should
  revisions: 2025-03-26..2025-06-18
  page: basic/transports#sending-messages-to-the-server
  text: The SSE stream stays open until the response is sent, unless the session expires.

- id: http.stream-messages-related
  level: should
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#sending-messages-to-the-server
  text: Requests and notifications on the SSE stream of a POST relate to the request that was posted.

- id: http.disconnect-not-cancel
  level: should
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#sending-messages-to-the-server
  text: A dropped connection is not taken as cancellation of the request.

- id: http.sse-framing
  level: must
  revisions: 2025-03-26..
  page: basic/transports/streamable-http#receiving-messages
  earlier:
    2025-11-25: basic/transports#sending-messages-to-the-server
  text: A text/event-stream body is valid SSE, in which each message event that has data carries JSON-RPC.

- id: http.stream-ends-after-response
  level: should
  revisions: 2025-03-26..
  page: basic/transports/streamable-http#receiving-messages
  earlier:
    2025-11-25: basic/transports#sending-messages-to-the-server
  text: The SSE stream of a POST ends once its response has been sent.

- id: http.stream-notifications-related
  level: must
  revisions: modern
  page: basic/transports/streamable-http#receiving-messages
  text: Each notification on a response stream relates to the request that opened the stream.

- id: http.accel-buffering
  level: should
  revisions: modern
  page: basic/transports/streamable-http#receiving-messages
  text: A response that opens an SSE stream has the header X-Accel-Buffering set to no.

- id: http.keep-alive
  level: advice
  revisions: modern
  page: basic/transports/streamable-http#receiving-messages
  text: A long-lived stream carries an SSE comment now and then to keep it open.

- id: http.get-stream-or-405
  level: must
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#listening-for-messages-from-the-server
  text: A valid GET to the endpoint opens a text/event-stream or gets status 405.

- id: http.get-no-responses
  level: must
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#listening-for-messages-from-the-server
  text: A GET stream carries no responses, unless it resumes the stream of an earlier request.

- id: http.get-messages-unrelated
  level: should
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#listening-for-messages-from-the-server
  text: Messages on a standalone GET stream do not belong to a client request that is in progress, tasks aside.

- id: http.no-broadcast
  level: must
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#multiple-connections
  text: Each message is sent on one of the client's streams only.

- id: http.event-id-unique
  level: must
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#resumability-and-redelivery
  text: SSE event ids, if used, are unique over all streams of the session, or of the client where there is no session.

- id: http.event-id-names-stream
  level: should
  revisions: 2025-11-25
  page: basic/transports#resumability-and-redelivery
  text: An SSE event id holds enough for the server to tell which stream it came from.

- id: http.replay-same-stream
  level: must
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#resumability-and-redelivery
  text: Resuming with Last-Event-ID replays no message that belongs to another stream.

- id: http.replay-after-id
  level: advice
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#resumability-and-redelivery
  text: A resumed stream carries only messages that came after the given event id.

- id: http.session-id-ascii
  level: must
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#session-management
  text: A session id has only visible ASCII characters, 0x21 to 0x7E.

- id: http.session-id-secure
  level: should
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#session-management
  text: Session ids are unique and cannot be guessed.

- id: http.session-missing-400
  level: should
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#session-management
  text: A server that requires a session id gives status 400 to a request without one, other than initialize.

- id: http.session-ended-404
  level: must
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#session-management
  text: A request with the id of a session that has ended gets status 404.

- id: http.session-unknown-404
  level: advice
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#session-management
  text: A server that uses sessions gives status 404 to a session id that it never issued.

- id: http.session-delete
  level: advice
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#session-management
  text: A DELETE with a session id either ends that session or gets status 405.

- id: http.session-bound-to-user
  level: advice
  revisions: 2025-03-26..2025-11-25
  page: basic/transports#session-management
  text: A session id does not stand in for credentials or work for another user.

- id: http.unknown-method-404
  level: must
  revisions: modern
  page: basic/transports/streamable-http#protocol-version-header
  text: A request for a method that the server does not implement gets status 404 and error -32601.

- id: http.unsupported-version-400
  level: must
  revisions: modern
  page: basic/transports/streamable-http#protocol-version-header
  text: A request for a version that the server does not support gets status 400 and error -32022.

- id: http.get-delete-405
  level: should
  revisions: modern
  page: basic/transports/streamable-http#earlier-streamable-http-revisions
  text: A server with no legacy revision answers GET and DELETE on the endpoint with status 405.

- id: http.session-id-ignored
  level: should
  revisions: modern
  page: basic/transports/streamable-http#earlier-streamable-http-revisions
  text: A server with no legacy revision ignores Mcp-Session-Id, and neither issues nor echoes a session id.

- id: http.last-event-id-ignored
  level: should
  revisions: modern
  page: basic/transports/streamable-http#earlier-streamable-http-revisions
  text: A server with no legacy revision ignores Last-Event-ID.
