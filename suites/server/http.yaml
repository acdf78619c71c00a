- id: http/content-type
  title: A request is answered as application/json or text/event-stream
  level: must
  revisions: 2025-03-26..
  transports: [http]
  requirements: [http.request-content-type]
  why: Clients choose how to read the body by its type, and give up on any other.
  fix: Set Content-Type to application/json or text/event-stream on the answer to every request.
  faults: [content-type-text, request-gets-202]

- id: http/json-body
  title: A JSON answer is one JSON-RPC response
  level: must
  revisions: 2025-03-26..
  transports: [http]
  requirements: [http.json-body]
  why: The client has nothing else to wait for, so the request is lost.
  fix: Send exactly one JSON value, the response; use an event stream for anything more.
  faults: [json-body-twice]

- id: http/result-status
  title: A result comes with status 200
  level: advice
  revisions: 2025-03-26..
  transports: [http]
  why: Clients treat an error status as a failed request without reading the result.
  fix: Send results with status 200.
  faults: [result-with-status-500]

- id: http/accepted-202
  title: An accepted notification or response gets 202 and no body
  level: must
  revisions: 2025-03-26..
  transports: [http]
  provoked_by: [http/one-way-answered]
  requirements: [http.notification-202, http.response-202, http.refusal-status]
  why: Clients try to read any other success as a message.
  fix: Answer 202 with an empty body, or an error status if the message is refused.
  faults: [notification-gets-200, notification-gets-body]

- id: http/one-way-answered
  title: A posted notification gets an HTTP response
  level: must
  revisions: 2025-03-26..
  transports: [http]
  disruptive: true
  requirements: [http.notification-202, http.refusal-status]
  why: The client waits for the status before it goes on.
  fix: Answer 202 at once, or an error status.
  faults: [notification-gets-redirect]

- id: http/malformed-status
  title: A body that is not a valid message gets a 4xx status
  level: advice
  revisions: 2025-03-26..
  transports: [http]
  disruptive: true
  once: true
  requirements: [http.malformed-status]
  why: A success hides the client's mistake, and a 5xx makes it try again.
  fix: Answer 400.
  faults: [bad-json-gets-500]
  steps:
    - from: any
      raw: '{"jsonrpc":'
      expect: {status: [400, 415, 422]}

- id: http/accept-any-order
  title: The two types in Accept may come in any order
  level: must
  revisions: 2025-03-26..
  transports: [http]
  requirements: [http.request-content-type, http.single-endpoint]
  why: The specification asks clients to list both, not to list them in one way.
  fix: Parse Accept as a list.
  faults: [accept-compared-as-text]
  steps:
    - from: any
      headers: {Accept: 'text/event-stream,application/json'}
      expect: {answer: result}

- id: http/content-type-charset
  title: A request whose Content-Type names a charset is served
  level: advice
  revisions: 2025-03-26..
  transports: [http]
  once: true
  why: Many HTTP libraries add `charset=utf-8` by themselves.
  fix: Compare only the media type.
  faults: [content-type-compared-as-text]
  steps:
    - from: any
      headers: {Content-Type: application/json; charset=utf-8}
      expect: {answer: result}

- id: http/concurrent-requests
  title: Requests that are open at the same time are each answered
  level: must
  revisions: 2025-03-26..
  transports: [http]
  requirements: [jsonrpc.request-answered]
  why: Clients send several requests at once, each on its own connection.
  fix: Keep the state of each request apart from the others.
  faults: [one-request-at-a-time]

- id: http/unknown-method-404
  title: An unknown method gets status 404
  level: must
  revisions: modern
  transports: [http]
  requirements: [http.unknown-method-404]
  why: Clients tell a modern server from a legacy one by the status together with the error.
  fix: Send error -32601 with status 404.
  faults: [unknown-method-status-200]
  steps:
    - request: ${nonexistent}/method
      params: {}
      expect: {status: 404}

- id: http/origin-checked
  title: A request from a foreign Origin is refused
  level: must
  revisions: 2025-03-26..
  transports: [http]
  requirements: [http.origin-validated]
  why: Through DNS rebinding, any web page could drive a server on the user's machine.
  fix: Compare the whole of Origin with an allow-list on every request, and answer 403 if it is not there.
  faults: [origin-ignored, origin-compared-by-prefix, origin-ignored-on-get, origin-ignored-on-delete, origin-ignored-on-listen]

- id: http/origin-403
  title: A foreign Origin is refused with status 403
  level: must
  revisions: 2025-11-25..
  transports: [http]
  requirements: [http.origin-403]
  why: Clients take 400 and 404 as a sign of another era or transport, and try again.
  fix: Answer 403.
  faults: [origin-refused-with-400]

- id: http/get-stream-or-405
  title: GET opens an event stream or gets status 405
  level: must
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  requirements: [http.get-stream-or-405]
  why: Clients take 405 to mean that there is no stream, and anything else as an error.
  fix: Answer GET with text/event-stream, or with 405.
  faults: [get-gets-404, get-gets-json]

- id: http/session-id-ascii
  title: A session id is visible ASCII
  level: must
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  needs: [sessions]
  requirements: [http.session-id-ascii]
  why: Clients and proxies cannot send other characters back unchanged.
  fix: Use only the characters 0x21 to 0x7E, as a UUID does.
  faults: [session-id-with-space]

- id: http/session-id-unguessable
  title: Session ids are unique and hard to guess
  level: should
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  needs: [sessions]
  once: true
  requirements: [http.session-id-secure]
  why: Whoever guesses an id can act in that session.
  fix: Make each id from at least 128 random bits.
  faults: [session-ids-counted]

- id: http/session-missing
  title: A request without the session id that the server requires gets 400
  level: should
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  needs: [sessions]
  requirements: [http.session-missing-400]
  why: The status tells the client that it has to initialize.
  fix: Answer 400 when Mcp-Session-Id is missing.
  faults: [missing-session-gets-404]
  steps:
    - from: any
      headers: {Mcp-Session-Id: null}
      expect: {status: 400}
      or: [{answer: result}]

- id: http/session-ended
  title: A request on an ended session gets 404
  level: must
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  needs: [sessions]
  requirements: [http.session-ended-404]
  why: 404 is what makes a client start a new session; after any other answer it stays stuck.
  fix: Forget a session on DELETE, and answer 404 to an id that is not live.
  faults: [ended-session-gets-400, ended-session-takes-notifications, delete-ignored]

- id: http/session-unknown
  title: A session id that was never issued gets 404
  level: advice
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  needs: [sessions]
  once: true
  requirements: [http.session-unknown-404]
  why: After a restart every client's id is unknown, and only 404 makes them start again.
  fix: Answer 404 to an id that is not live.
  faults: [ended-session-gets-400]
  steps:
    - from: any
      headers: {Mcp-Session-Id: '${nonexistent}-session'}
      expect: {status: 404}

- id: http/session-delete
  title: DELETE ends the session or gets 405
  level: advice
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  needs: [sessions]
  requirements: [http.session-delete]
  why: Clients report any other answer as an error when they close.
  fix: Answer DELETE with a 2xx status, or with 405.
  faults: [delete-gets-500]

- id: http/no-modern-session
  title: The answer to a modern request names no session
  level: advice
  revisions: modern
  transports: [http]
  requirements: [http.session-id-ignored]
  why: The modern era has no sessions, and a dual-era client may start to send the id.
  fix: Set Mcp-Session-Id only on the answer to a legacy initialize.
  faults: [session-id-on-modern]

- id: http/legacy-verbs-405
  title: A modern-only server answers GET and DELETE with 405
  level: should
  revisions: modern
  transports: [http]
  needs: [modern-only]
  requirements: [http.get-delete-405]
  why: It tells an older client at once that there is no stream and no session.
  fix: Answer 405 to anything but POST.
  faults: [get-gets-404]
  reference: [modern-only]
  steps:
    - verb: GET
      expect: {status: 405}
    - verb: DELETE
      expect: {status: 405}

- id: http/legacy-headers-ignored
  title: A modern-only server ignores Mcp-Session-Id and Last-Event-ID
  level: should
  revisions: modern
  transports: [http]
  needs: [modern-only]
  requirements: [http.session-id-ignored, http.last-event-id-ignored]
  why: Dual-era clients and proxies may still send them.
  fix: Serve the request as if they were absent, and send no session id.
  faults: [session-id-on-modern, last-event-id-refused]
  reference: [modern-only]

- id: http/stream-framing
  title: Each message event is whole, and holds JSON
  level: must
  revisions: 2025-03-26..
  transports: [http]
  requirements: [http.sse-framing]
  why: Clients drop an event that lacks its blank line, and fail on data that is not JSON.
  fix: 'Write `data: `, the JSON, and a blank line. Use comment lines to keep a stream alive.'
  faults: [event-not-json, event-unfinished]

- id: http/stream-has-response
  title: The stream of a request carries its response
  level: should
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  requirements: [http.stream-has-response]
  why: The client is left waiting.
  fix: Send the response before ending the stream, or make the stream resumable.
  faults: [stream-without-response]

- id: http/stream-answers
  title: The stream of a request ends with its response
  level: must
  revisions: modern
  transports: [http]
  requirements: [jsonrpc.request-answered]
  why: A modern stream cannot be resumed, so the request is lost.
  fix: Send the response before ending the stream.
  faults: [stream-without-response]

- id: http/stream-stays-open
  title: A stream stays open until its response
  level: should
  revisions: 2025-03-26..2025-06-18
  transports: [http]
  requirements: [http.stream-open-until-response]
  why: Clients of these revisions need not resume it.
  fix: Close a stream early only for clients of 2025-11-25.
  faults: [stream-closed-early]

- id: http/stream-ends
  title: A stream ends after its response
  level: should
  revisions: 2025-03-26..
  transports: [http]
  requirements: [http.stream-ends-after-response]
  why: Each request would hold a connection for good.
  fix: End the HTTP response once the JSON-RPC response is written.
  faults: [stream-never-ends]
  reference: [always-sse]

- id: http/stream-primed
  title: A resumable stream starts with an id and empty data
  level: should
  revisions: 2025-11-25
  transports: [http]
  requirements: [http.stream-primed]
  why: Without that event, a client that loses the connection early has no id to resume from.
  fix: Start each stream with an event that has an id and an empty `data` field.
  faults: [stream-not-primed]

- id: http/retry-before-close
  title: A stream that is closed early has named a retry interval
  level: should
  revisions: 2025-11-25
  transports: [http]
  requirements: [http.retry-before-close]
  why: Clients otherwise reconnect at a pace of their own.
  fix: Send a `retry` field before closing a stream that is not finished.
  faults: [stream-without-retry]
  reference: [streams-polled]

- id: http/stream-unbuffered
  title: An event stream has X-Accel-Buffering set to no
  level: should
  revisions: modern
  transports: [http]
  requirements: [http.accel-buffering]
  why: Behind nginx and its like, events would be held back until the stream ends.
  fix: 'Add the header `X-Accel-Buffering: no` to event streams.'
  faults: [stream-buffered]

- id: http/stream-related
  title: A request's stream carries only notifications about that request
  level: must
  revisions: modern
  transports: [http]
  requirements: [http.stream-notifications-related]
  why: Clients get change notifications only where they asked for them.
  fix: Send list changes and resource updates on subscriptions/listen streams only.
  faults: [change-on-request-stream]

- id: http/get-no-responses
  title: The GET stream carries no responses
  level: must
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  requirements: [http.get-no-responses]
  why: Clients wait for a response on the stream of its request.
  fix: Send each response in answer to its own POST.
  faults: [response-on-get-stream]

- id: http/get-unrelated
  title: A request's progress comes on its own stream
  level: should
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  requirements: [http.get-messages-unrelated, http.stream-messages-related]
  why: A client without a GET stream never sees it, and one with it may see it after the result.
  fix: Send progress on the stream that answers the request.
  faults: [progress-broadcast]

- id: http/no-broadcast
  title: No message is sent on two streams
  level: must
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  requirements: [http.no-broadcast]
  why: The client would handle it twice.
  fix: Choose one stream for each message.
  faults: [progress-broadcast]

- id: http/event-ids-unique
  title: Event ids do not repeat within a session
  level: must
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  requirements: [http.event-id-unique, http.event-id-names-stream]
  why: Last-Event-ID could not say which stream to resume, or where.
  fix: Make each id from the stream's own id and a counter.
  faults: [event-ids-repeat]

- id: http/replay-own-stream
  title: Resuming a stream replays nothing from another
  level: must
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  once: true
  requirements: [http.replay-same-stream, http.event-id-names-stream]
  why: The client would get other requests' answers a second time.
  fix: Store events by stream, and replay only those of the stream that Last-Event-ID names.
  faults: [replay-mixes-streams]
  reference: [always-sse]
