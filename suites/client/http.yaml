- id: client-http/post
  title: Each message is sent with POST
  level: must
  revisions: 2025-03-26..
  transports: [http]
  requirements: [client-http.post-each-message]
  why: Servers take messages by POST only.
  fix: Use POST.
  faults: [client-puts]

- id: client-http/accept
  title: A POST accepts both JSON and an event stream
  level: must
  revisions: 2025-03-26..
  transports: [http]
  requirements: [client-http.accept-both]
  why: Servers answer 406 otherwise.
  fix: 'Send Accept: application/json, text/event-stream.'
  faults: [client-accepts-json-only]

- id: client-http/get-accept
  title: A GET accepts an event stream
  level: must
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  requirements: [client-http.get-accept]
  why: Servers answer 406 otherwise.
  fix: 'Send Accept: text/event-stream.'
  faults: [client-accepts-json-only]

- id: client-http/content-type
  title: A POST declares its body as JSON
  level: advice
  revisions: 2025-03-26..
  transports: [http]
  requirements: [client-http.content-type]
  why: Most servers answer 415 otherwise.
  fix: 'Send Content-Type: application/json.'
  faults: [client-posts-plain-text]

- id: client-http/session-id
  title: Each request after initialize has the session id
  level: must
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  requirements: [client-http.session-id-sent]
  why: The server cannot find the session.
  fix: Send Mcp-Session-Id unchanged with every POST, GET and DELETE.
  faults: [client-forgets-session, client-lowercases-session]

- id: client-http/session-deleted
  title: A session is ended with DELETE
  level: should
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  requirements: [client-http.session-deleted]
  why: The server holds on to it until it expires.
  fix: Send DELETE with the session id when you close the connection.
  faults: [client-never-deletes]

- id: client-http/session-lost
  title: HTTP 404 on a session leads to a new initialize
  level: must
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  requirements: [client-http.session-404-reinitialize]
  why: After a server restarts, every request of the client fails.
  fix: Drop the session id, and initialize again before the next request.
  faults: [client-keeps-dead-session, client-keeps-first-session]

- id: client-http/sessionless
  title: A server that gives no session id is used
  level: should
  revisions: 2025-06-18
  transports: [http]
  requirements: [client-jsonrpc.valid-accepted]
  why: Sessions are optional.
  fix: Send Mcp-Session-Id only if you got one.
  faults: [client-needs-session]

- id: client-http/reads-json
  title: An answer in application/json is read
  level: must
  revisions: 2025-03-26..
  transports: [http]
  requirements: [client-http.reads-json, client-headers.names-ignore-case]
  why: The server chooses how it answers.
  fix: Look at Content-Type, whose name may be in any case and which may have parameters, and read either form.
  faults: [client-reads-only-streams, client-compares-content-type]

- id: client-http/reads-sse
  title: An answer in text/event-stream is read
  level: must
  revisions: 2025-03-26..
  transports: [http]
  requirements: [client-http.reads-sse]
  why: The server chooses how it answers.
  fix: Look at Content-Type, which may have parameters, and read either form.
  faults: [client-reads-only-json]

- id: client-http/sse-framing
  title: Comments, CRLF and data on several lines are read
  level: must
  revisions: 2025-03-26..
  transports: [http]
  requirements: [client-http.reads-sse, client-http.sse-comments]
  why: Servers and proxies frame events in all these ways.
  fix: Use a parser that follows the HTML standard.
  faults: [client-chokes-on-comments]

- id: client-http/sse-rare-framing
  title: A byte order mark, lines that end in CR, and U+2028 within a line are read
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [client-http.reads-sse]
  why: The standard for event streams allows all three.
  fix: Use a parser that follows the HTML standard.
  faults: [client-chokes-on-bom]

- id: client-http/priming-event
  title: An event with an id and no data is not taken for a message
  level: must
  revisions: 2025-11-25
  transports: [http]
  requirements: [client-http.priming-event]
  why: Servers open each stream with one.
  fix: Keep the id, and skip the empty data.
  faults: [client-chokes-on-priming]

- id: client-http/405-tolerated
  title: HTTP 405 to GET and DELETE does no harm
  level: should
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  requirements: [client-jsonrpc.valid-accepted, client-http.get-405-tolerated]
  why: A server need offer neither.
  fix: Go on without the stream.
  faults: [client-needs-get]

- id: client-http/resumes
  title: A stream that is closed before its answer is resumed
  level: should
  revisions: 2025-11-25
  transports: [http]
  requirements: [client-http.reconnects, client-http.resume-with-last-event-id]
  why: Servers close connections on purpose during long calls.
  fix: Send GET with the last event id in Last-Event-ID.
  faults: [client-ignores-event-ids, client-resumes-from-start]

- id: client-http/retry-respected
  title: The client waits as long as `retry` says
  level: must
  revisions: 2025-11-25
  transports: [http]
  requirements: [client-http.retry-respected]
  why: The server uses it to shed load.
  fix: Wait that many milliseconds before you reconnect.
  faults: [client-ignores-retry]

- id: client-http/broken-stream
  title: A request whose stream broke is sent again only under a new id
  level: must
  revisions: modern
  transports: [http]
  requirements: [client-jsonrpc.request-id-not-in-flight, client-http.broken-stream-reissued]
  why: The first request got no response, so its id is still taken.
  fix: Send the request again as a new one.
  faults: [client-retries-under-same-id]

- id: client-http/no-resumption
  title: A modern stream is not resumed, even if its events have ids
  level: advice
  revisions: modern
  transports: [http]
  requirements: [client-http.broken-stream-reissued]
  why: A modern server answers the GET with 405, and the call is lost.
  fix: Send the request again as a new one.
  faults: [client-resumes-modern-stream]

- id: client-http/get-stream-read
  title: A request on the GET stream is answered
  level: must
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  requirements: [client-era.ping, client-jsonrpc.request-answered]
  why: That is where servers send the requests that belong to no call.
  fix: Handle the messages of the GET stream like all others, or do not open it.
  faults: [client-ignores-get-stream]
