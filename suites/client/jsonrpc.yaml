- id: client-jsonrpc/valid-json
  title: Each body or line is one JSON text in UTF-8
  level: must
  requirements:
    - client-jsonrpc.envelope
    - client-jsonrpc.utf8
    - client-stdio.one-line-each
    - client-stdio.stdin-only-messages
  why: A server cannot read it, and some exit on it.
  fix: Write each message as compact UTF-8 JSON, and nothing else.
  faults: [client-posts-garbage]

- id: client-jsonrpc/envelope
  title: Each message is a JSON-RPC 2.0 request, notification or response
  level: must
  requirements: [client-jsonrpc.envelope, client-jsonrpc.method-and-params]
  why: Strict servers refuse the message.
  fix: Send `jsonrpc` as "2.0", a string `method`, and `params` as an object or not at all.
  faults: [client-no-jsonrpc-member]

- id: client-jsonrpc/request-id
  title: Requests have a string or integer id, and notifications none
  level: must
  requirements: [client-jsonrpc.request-id, client-jsonrpc.notification-no-id]
  why: The id is what tells a server whether to answer.
  fix: Give each request a string or integer id, and leave `id` out of notifications.
  faults: [client-notification-with-id]

- id: client-jsonrpc/id-fresh
  title: No request id is used twice in a session
  level: must
  revisions: legacy
  requirements: [client-jsonrpc.request-id-fresh]
  why: Answers and cancellations reach the wrong request.
  fix: Take ids from a counter that lasts as long as the session.
  faults: [client-reuses-ids]

- id: client-jsonrpc/id-not-in-flight
  title: No request takes the id of an unanswered one
  level: must
  revisions: modern
  requirements: [client-jsonrpc.request-id-not-in-flight]
  why: Answers and cancellations reach the wrong request.
  fix: Take ids from a counter.
  faults: [client-id-in-flight]

- id: client-jsonrpc/batches
  title: Batches are sent only where, and as, the revision allows
  level: must
  revisions: 2025-03-26..
  requirements:
    - client-jsonrpc.no-batches
    - client-http.body-batch
    - client-http.body-single-legacy
    - client-http.body-single
    - client-era.initialize-not-batched
  why: Only 2025-03-26 has batches, and servers of other revisions refuse them.
  fix: Send each message by itself.
  faults: [client-sends-batches]

- id: client-jsonrpc/response-id
  title: Each response repeats the id of an unanswered request
  level: must
  revisions: legacy
  requirements: [client-jsonrpc.response-id, client-jsonrpc.request-answered]
  why: The server waits for ever for the answer that it asked for.
  fix: Copy the request's id with its type, and answer once.
  faults: [client-retypes-ids, client-sends-responses]

- id: client-jsonrpc/response-form
  title: A response holds a result object or a well-formed error
  level: must
  revisions: legacy
  requirements:
    - client-jsonrpc.result-or-error
    - client-jsonrpc.result-object
    - client-jsonrpc.error-shape
    - client-jsonrpc.standard-code-meaning
  why: The server cannot tell what the answer is.
  fix: Send either an object as `result`, or an `error` with an integer code and a message.
  faults: [client-null-result, client-error-as-text]

- id: client-jsonrpc/no-responses
  title: A modern client sends no responses
  level: must
  revisions: modern
  requirements: [client-http.body-single, client-stdio.no-responses]
  why: A modern server asks nothing that a response could answer.
  fix: Put answers into `inputResponses` of a retry.
  faults: [client-sends-responses]

- id: client-jsonrpc/meta-keys
  title: Keys in _meta follow the grammar
  level: must
  revisions: 2025-06-18..
  requirements: [client-jsonrpc.meta-key-prefix, client-jsonrpc.meta-key-name]
  why: Strict servers refuse the message.
  fix: Use a prefix such as com.example/ and a name that starts and ends with a letter or digit.
  faults: [client-bad-meta-key]

- id: client-jsonrpc/trace-context
  title: Trace context in _meta has the W3C format
  level: must
  revisions: modern
  requirements: [client-jsonrpc.meta-trace-context]
  why: Tracing systems drop the trace.
  fix: Take the values from a W3C Trace Context propagator.
  faults: [client-bad-traceparent]
  reference: [client-talkative]

- id: client-jsonrpc/any-json
  title: JSON is read however it is written
  level: must
  requirements: [client-jsonrpc.valid-accepted, client-jsonrpc.utf8]
  why: Each JSON library orders, spaces and escapes in its own way.
  fix: Decode whole messages as UTF-8, with a real JSON parser.
  faults: [client-chokes-on-escapes]

- id: client-jsonrpc/unknown-members
  title: Unknown members of results are tolerated
  level: should
  requirements: [client-jsonrpc.valid-accepted, client-jsonrpc.unknown-members]
  why: Newer servers and extensions add members.
  fix: Ignore the members that you do not know.
  faults: [client-strict-members]

- id: client-jsonrpc/unknown-meta
  title: Unknown keys in _meta do no harm
  level: must
  revisions: 2025-06-18..
  requirements: [client-jsonrpc.meta-no-assumptions]
  why: Later revisions reserve further keys.
  fix: Ignore the `_meta` keys that you do not know, whatever they hold.
  faults: [client-strict-meta]

- id: client-jsonrpc/large-message
  title: A result of 256 KiB is read
  level: should
  requirements: [client-jsonrpc.valid-accepted]
  why: One image or file is easily that large.
  fix: Let read buffers grow, up to a limit of some megabytes.
  faults: [client-small-buffer]

- id: client-jsonrpc/any-id
  title: A server's request is answered whatever its id
  level: must
  revisions: legacy
  requirements: [client-jsonrpc.any-id-accepted, client-jsonrpc.request-answered]
  why: Servers number their requests from 0, whichever ids the client has in use.
  fix: Tell a request by its `method`, and test whether `id` is present, not whether it is true.
  faults: [client-ignores-id-zero, client-shares-ids]

- id: client-jsonrpc/method-not-found
  title: A request with an unknown method gets error -32601
  level: must
  revisions: legacy
  requirements: [client-jsonrpc.method-not-found, client-jsonrpc.request-answered]
  why: That is how a server learns to do without the method.
  fix: Answer each request that has no handler with -32601.
  faults: [client-unknown-method-wrong-code]

- id: client-jsonrpc/batch-received
  title: Each request in a server's batch is answered
  level: must
  revisions: 2025-03-26
  requirements: [client-jsonrpc.batch-received, client-jsonrpc.batch-notifications]
  why: A server of this revision may send batches.
  fix: Handle each message of an array, or do not accept 2025-03-26.
  faults: [client-ignores-batches]

- id: client-jsonrpc/notifications
  title: Notifications before a result do no harm
  level: must
  requirements: [client-jsonrpc.valid-accepted, client-progress.fractions-accepted]
  why: Servers log and report progress while they work.
  fix: Read on until the response with the request's id, and drop the notifications that you do not use.
  faults: [client-chokes-on-progress]

- id: client-jsonrpc/notification-unanswered
  title: A notification gets no response
  level: must
  revisions: legacy
  requirements: [client-jsonrpc.notification-unanswered]
  why: The server gets an error that belongs to no request.
  fix: Drop unknown notifications in silence.
  faults: [client-answers-notifications]

- id: client-jsonrpc/survives-bad-input
  title: Malformed messages neither crash nor stall the client
  level: advice
  once: true
  requirements: [client-jsonrpc.survives-bad-input]
  why: Servers print stray text, and a host should outlive that.
  fix: Skip the message, or fail the request.
  faults: [client-hangs-on-bad-input]

- id: client-jsonrpc/error-response
  title: An error response ends its request, and means no more than that
  level: must
  once: true
  requirements: [client-jsonrpc.valid-accepted, client-jsonrpc.legacy-codes-meaningless]
  why: Any request may fail, with a code of the server's own.
  fix: Hand the error to the caller, and read nothing into a code from -32019 to -32000.
  faults: [client-hangs-on-error]

- id: client-jsonrpc/result-type-absent
  title: A result without resultType is not taken for an unfinished one
  level: must
  revisions: modern
  requirements: [client-jsonrpc.result-type-absent]
  why: The call would be made again.
  fix: Take a missing `resultType` for "complete".
  faults: [client-retries-without-result-type]

- id: client-jsonrpc/result-type-tolerated
  title: A modern server's result without resultType is accepted
  level: advice
  revisions: modern
  requirements: [client-jsonrpc.result-type-absent]
  why: Servers that are halfway to the modern era leave it out.
  fix: Take a missing `resultType` for "complete", whatever the server's revision.
  faults: [client-needs-result-type]

- id: client-jsonrpc/result-type-unknown
  title: A result with an unknown resultType is invalid
  level: must
  revisions: modern
  requirements: [client-jsonrpc.result-type-unknown]
  why: It may stand for work that has not been done.
  fix: Fail the request unless you know its `resultType`.
  faults: [client-ignores-result-type]

- id: client-jsonrpc/unknown-notification
  title: A notification with an unknown method does no harm
  level: should
  requirements: [client-jsonrpc.valid-accepted]
  why: Extensions and later revisions add notifications.
  fix: Drop the notifications that you do not know.
  faults: [client-chokes-on-notifications]

- id: client-jsonrpc/error-message
  title: An error's message is concise
  level: should
  revisions: legacy
  requirements: [client-jsonrpc.error-message-concise]
  why: A stack trace tells the server about the host, and nothing about its request.
  fix: Say what is wrong in one sentence, and put details into `data`.
  faults: [client-error-with-trace]

- id: client-jsonrpc/meta-reverse-dns
  title: A prefix in _meta is a reversed domain name
  level: should
  revisions: 2025-11-25..
  requirements: [client-jsonrpc.meta-reverse-dns]
  why: Reserved prefixes are told by their second label.
  fix: Write com.example/, not example.com/.
  faults: [client-unreversed-meta-key]

- id: client-jsonrpc/meta-reserved-prefix
  title: The client's own keys in _meta have no reserved prefix
  level: advice
  revisions: 2025-06-18..
  requirements: [client-jsonrpc.meta-reserved-prefix, client-jsonrpc.meta-reserved-label]
  why: A later revision may give such a key a meaning.
  fix: Use a domain name of your own as the prefix.
  faults: [client-reserved-meta-key]
