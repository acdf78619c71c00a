- id: jsonrpc/utf8
  title: Messages are UTF-8
  level: must
  requirements: [jsonrpc.utf8, jsonrpc.envelope]
  why: Strict clients drop the message, and others garble its text.
  fix: Encode output as UTF-8 whatever the locale is, and send binary data as base64.
  faults: [not-utf8]

- id: jsonrpc/envelope
  title: Every message is a JSON-RPC 2.0 request, notification or response
  level: must
  requirements: [jsonrpc.envelope, jsonrpc.method-and-params]
  why: Clients validate the envelope first, and drop a message that fails, so the request seems to hang.
  fix: 'Send only objects with `"jsonrpc": "2.0"` and a `method`, a `result` or an `error`; `params` is an object.'
  faults: [jsonrpc-version-missing, params-as-array]

- id: jsonrpc/result-or-error
  title: A response has either a result or an error
  level: must
  requirements: [jsonrpc.result-or-error]
  why: Clients tell success from failure by which member is there.
  fix: Leave out the member that does not apply; null does not count as absent.
  faults: [error-null-beside-result, neither-result-nor-error]

- id: jsonrpc/result-object
  title: A result is an object
  level: must
  requirements: [jsonrpc.result-object]
  why: Clients drop a response whose result is anything else.
  fix: Send `{}` where there is nothing to say.
  faults: [result-not-object]

- id: jsonrpc/response-id
  title: A response repeats its request's id, with the same type
  level: must
  provoked_by: [jsonrpc/any-id, jsonrpc/unknown-method]
  requirements: [jsonrpc.response-id]
  why: The id is all that ties a response to its request.
  fix: Copy the id as it came, into errors too, without turning numbers into strings or the reverse.
  faults: [id-stringified, id-32-bits, error-id-null]

- id: jsonrpc/unreadable-id
  title: An error for a message without a readable id makes up none
  level: must
  provoked_by: [jsonrpc/parse-error]
  requirements: [jsonrpc.unreadable-id]
  why: A made-up id may be that of another request, which then fails.
  fix: Leave the id out, or make it null.
  faults: [error-id-made-up]

- id: jsonrpc/response-solicited
  title: Each response answers one open request
  level: must
  requirements: [jsonrpc.response-solicited, jsonrpc.request-answered]
  why: Clients report a second or stray response as a protocol error.
  fix: Send exactly one response for each request, and none otherwise.
  faults: [response-twice]

- id: jsonrpc/request-answered
  title: Requests for lists, prompts and resources get a response
  level: must
  requirements: [jsonrpc.request-answered]
  why: The client waits until it times out.
  fix: End every path through a handler with a result or an error. A server that is only slow needs a longer --timeout.
  faults: [list-unanswered]

- id: jsonrpc/any-id
  title: Any string or integer is accepted as an id
  level: must
  requirements: [jsonrpc.any-id-accepted]
  why: Clients count from 0, use UUIDs, or pass on ids that others chose.
  fix: Test whether `id` is present, not whether it is truthy, and keep it as an opaque value.
  faults: [id-zero-refused]

- id: jsonrpc/any-spelling
  title: A request is read whatever its order, spacing and escapes
  level: must
  once: true
  requirements: [jsonrpc.envelope, jsonrpc.request-answered]
  why: JSON libraries differ in all three.
  fix: Parse the message as JSON before looking at it.
  faults: [json-matched-as-text]

- id: jsonrpc/params-optional
  title: A request that needs no parameters may leave out `params`
  level: must
  revisions: legacy
  requirements: [jsonrpc.params-optional]
  why: Most clients send ping and the first page of a list that way.
  fix: Treat missing `params` as an empty object.
  faults: [params-required]
  steps:
    - from: any
      remove: [/params]
      expect: {answer: result}
    - from: lists
      remove: [/params]
      expect: {answer: result}

- id: jsonrpc/unknown-meta
  title: '`_meta` keys that the server does not know do no harm'
  level: must
  requirements: [jsonrpc.meta-open, jsonrpc.meta-no-assumptions]
  why: Clients, proxies and tracers add keys of their own to any request.
  fix: Read the keys that you know, and ignore the others.
  faults: [unknown-meta-refused]
  steps:
    - from: every
      set:
        /params/_meta/invalid.mcpassay~1note: {any: [1, null]}
        /params/_meta/traceparent: 00-0af7651916cd43dd8448eb211c80319c-00f067aa0ba902b7-01
      expect: {answer: result}

- id: jsonrpc/unknown-members
  title: Parameters that the server does not know are ignored
  level: advice
  once: true
  requirements: [jsonrpc.unknown-members]
  why: New revisions and extensions add optional members.
  fix: Do not forbid additional properties when you read `params`.
  faults: [unknown-members-refused]
  steps:
    - from: every
      set: {/params/mcpassayExtra: true}
      expect: {answer: result}

- id: jsonrpc/unknown-method
  title: An unknown method gets error -32601
  level: must
  requirements: [jsonrpc.method-not-found]
  why: Clients probe for optional methods, and take only -32601 to mean that one is absent.
  fix: Match the whole method name exactly, and answer any other with error -32601.
  faults: [unknown-method-wrong-code, method-case-folded]

- id: jsonrpc/unknown-notification
  title: The server goes on after a notification that it does not know
  level: must
  disruptive: true
  requirements: [jsonrpc.request-answered]
  why: Newer clients send notifications that older servers have never heard of.
  fix: Ignore a notification that has no handler.
  faults: [crash-on-notification]

- id: jsonrpc/notification-unanswered
  title: A notification gets no response
  level: must
  provoked_by: [jsonrpc/unknown-notification]
  requirements: [jsonrpc.notification-unanswered]
  why: The client has no request to match it with, and reports an error.
  fix: Send nothing for a message without an id, even if its method is unknown.
  faults: [notification-answered]

- id: jsonrpc/notification-no-id
  title: The server's notifications have no id
  level: must
  requirements: [jsonrpc.notification-no-id]
  why: With an id, even a null one, clients take it for a request.
  fix: Leave the member out.
  faults: [notification-with-id]
  reference: [jsonrpc-chatty]

- id: jsonrpc/request-id
  title: The server's requests have a string or integer id that is new in the session
  level: must
  revisions: legacy
  requirements: [jsonrpc.request-id, jsonrpc.request-id-fresh]
  why: An answer could be taken for that to another request.
  fix: Number requests with one counter for the whole session.
  faults: [request-id-reused, request-id-null]
  reference: [jsonrpc-chatty]

- id: jsonrpc/no-server-requests
  title: A modern server sends no requests
  level: must
  revisions: modern
  requirements: [jsonrpc.no-server-requests, mrtr.only-way-to-ask]
  why: A modern client has no way to answer one.
  fix: Ask for input with a result whose resultType is `input_required`.
  faults: [request-id-reused]

- id: jsonrpc/error-shape
  title: An error has an integer code and a string message
  level: must
  provoked_by: [jsonrpc/unknown-method]
  requirements: [jsonrpc.error-shape]
  why: Clients drop any other error, so the request seems to hang.
  fix: 'Send `{"code": -32603, "message": "…"}`, with anything more in `data`.'
  faults: [error-code-text, error-message-missing]

- id: jsonrpc/error-message
  title: An error's message is concise
  level: should
  provoked_by: [jsonrpc/unknown-method]
  requirements: [jsonrpc.error-message-concise]
  why: Clients show it to users and models as it stands.
  fix: Say what went wrong in one sentence, and put details into `data` or the log.
  faults: [error-message-traceback]

- id: jsonrpc/code-meaning
  title: A defined error code is used only for what it means
  level: must
  provoked_by: [jsonrpc/unknown-method]
  requirements: [jsonrpc.standard-code-meaning, jsonrpc.defined-code-meaning]
  why: Clients act on the code, and would look for a mistake that they have not made.
  fix: Keep -32700 for text that is not JSON, -32020 for headers and -32022 for versions.
  faults: [unknown-method-parse-error]

- id: jsonrpc/undefined-codes
  title: No undefined code from -32099 to -32020 is sent
  level: must
  revisions: modern
  provoked_by: [jsonrpc/unknown-method]
  requirements: [jsonrpc.undefined-codes]
  why: Later revisions will give these codes a meaning.
  fix: Use a standard code, or one outside -32768 to -32000.
  faults: [code-undefined]

- id: jsonrpc/retired-codes
  title: The retired codes -32002 and -32042 are not sent
  level: must
  revisions: modern
  provoked_by: [jsonrpc/unknown-method]
  requirements: [jsonrpc.retired-codes]
  why: Modern clients need not know them.
  fix: Use -32602 for a missing resource, and `input_required` for a URL elicitation.
  faults: [code-retired]

- id: jsonrpc/legacy-codes
  title: Codes from -32019 to -32000 are avoided
  level: advice
  revisions: modern
  provoked_by: [jsonrpc/unknown-method]
  requirements: [jsonrpc.legacy-codes]
  why: Clients may assume nothing about them; only implementations that already used them are excused.
  fix: Use a standard code, or one outside -32768 to -32000.
  faults: [code-from-legacy-range]

- id: jsonrpc/application-codes
  title: The server's own codes lie outside the range that JSON-RPC reserves
  level: should
  revisions: modern
  provoked_by: [jsonrpc/unknown-method]
  requirements: [jsonrpc.application-codes]
  why: That range belongs to the protocols.
  fix: Use a standard code, or one outside -32768 to -32000.
  faults: [code-reserved]

- id: jsonrpc/reserved-codes
  title: No undefined code from -32768 to -32100 is sent
  level: advice
  revisions: legacy
  provoked_by: [jsonrpc/unknown-method]
  requirements: [jsonrpc.reserved-codes]
  why: JSON-RPC keeps these codes for future use.
  fix: Use a standard code, or one outside -32768 to -32000.
  faults: [code-reserved]

- id: jsonrpc/parse-error
  title: The error for text that is not JSON is -32700
  level: must
  disruptive: true
  requirements: [jsonrpc.parse-error]
  why: The code tells the sender to look at its encoding, and not at its request.
  fix: Answer -32700, and do not guess what was meant.
  faults: [parse-error-wrong-code]

- id: jsonrpc/invalid-request
  title: JSON that is not a valid request is not served
  level: must
  disruptive: true
  requirements: [jsonrpc.invalid-request]
  why: A proxy and the server could disagree on what was asked.
  fix: Check that `jsonrpc` is "2.0" and that `method` is a string, and answer -32600 otherwise.
  faults: [jsonrpc-version-ignored]

- id: jsonrpc/invalid-request-code
  title: The error for an invalid request is -32600
  level: must
  provoked_by: [jsonrpc/invalid-request]
  requirements: [jsonrpc.invalid-request, jsonrpc.standard-code-meaning]
  why: Any other code sends the client looking for another mistake.
  fix: Parse the JSON first and check the envelope second, with -32700 for the one and -32600 for the other.
  faults: [invalid-request-wrong-code]

- id: jsonrpc/params-not-object
  title: A request whose `params` are not an object gets an answer that says so
  level: must
  disruptive: true
  requirements: [jsonrpc.invalid-params, jsonrpc.request-answered]
  why: The request has an id, so its sender waits until it times out.
  fix: Answer -32600 or -32602, with the id.
  faults: [malformed-ignored]

- id: jsonrpc/malformed-answered
  title: A message that is not valid gets an error
  level: advice
  provoked_by: [jsonrpc/params-not-object, jsonrpc/parse-error]
  requirements: [jsonrpc.malformed-answered]
  why: Without one, the sender can only wait and guess.
  fix: Answer -32700 or -32600, with the id if it can be read.
  faults: [malformed-ignored]

- id: jsonrpc/invalid-id
  title: A request whose id is not a string or an integer is not served
  level: advice
  once: true
  disruptive: true
  requirements: [jsonrpc.invalid-id-refused]
  why: The client may not be able to match the response.
  fix: Answer -32600.
  faults: [id-checks-off]

- id: jsonrpc/batch-answered
  title: Each request in a batch is answered
  level: must
  revisions: 2025-03-26
  disruptive: true
  requirements: [jsonrpc.batch-received]
  why: Clients of this revision may batch any requests.
  fix: Accept an array of messages, or do not agree on this revision.
  faults: [batches-refused, batch-first-only]

- id: jsonrpc/batch-notifications
  title: The notifications in a batch get no responses
  level: must
  revisions: 2025-03-26
  disruptive: true
  requirements: [jsonrpc.batch-notifications]
  why: The client has no request to match them with.
  fix: Answer only the members that have an id, and send no array if none has.
  faults: [batch-notifications-answered]

- id: jsonrpc/batch-invalid
  title: An empty batch gets an error, and an invalid member no result
  level: must
  revisions: 2025-03-26
  disruptive: true
  requirements: [jsonrpc.batch-invalid]
  why: Anything else hides the client's mistake.
  fix: Answer an empty array with one error -32600, and check each member as you would a single message.
  faults: [empty-batch-accepted]

- id: jsonrpc/batch-refused
  title: A batch is not served on revisions that have none
  level: advice
  revisions: 2025-06-18..
  once: true
  disruptive: true
  requirements: [jsonrpc.batch-refused]
  why: Its members would pass by a proxy that checks one message for each request.
  fix: Answer an array with error -32600.
  faults: [batches-served]

- id: jsonrpc/no-batches
  title: The server sends no batches
  level: must
  revisions: 2025-06-18..
  requirements: [jsonrpc.no-batches]
  why: Clients of these revisions cannot read an array.
  fix: Send each message by itself.
  faults: [response-in-array]

- id: jsonrpc/result-type
  title: Every result has a resultType that its method allows
  level: must
  revisions: modern
  requirements: [jsonrpc.result-type]
  why: Clients choose how to read a result by it.
  fix: 'Put `"resultType": "complete"` into every ordinary result.'
  faults: [result-type-missing]

- id: jsonrpc/result-type-known
  title: A resultType is one that the client can know
  level: must
  revisions: modern
  requirements: [jsonrpc.result-type-known, era.extension-fallback]
  why: Clients must treat any other as invalid.
  fix: Use `complete` or `input_required`, unless both sides declare an extension that adds a type.
  faults: [result-type-unknown]

- id: jsonrpc/meta-object
  title: '`_meta` is an object, and its defined keys have their types'
  level: must
  requirements: [jsonrpc.meta-open, progress.token-type]
  why: Clients validate it, and drop the whole message.
  fix: Leave `_meta` out where it would be null or empty.
  faults: [meta-not-object]
  reference: [jsonrpc-rich-meta]

- id: jsonrpc/meta-keys
  title: '`_meta` keys follow the grammar'
  level: must
  revisions: 2025-06-18..
  requirements: [jsonrpc.meta-key-prefix, jsonrpc.meta-key-name]
  why: Strict clients and gateways refuse other keys.
  fix: Name keys like `com.example/name`, with a letter or digit at each end.
  faults: [meta-key-invalid, meta-prefix-invalid]
  reference: [jsonrpc-rich-meta]

- id: jsonrpc/meta-reverse-dns
  title: A `_meta` prefix is a reversed domain name
  level: should
  revisions: 2025-11-25..
  requirements: [jsonrpc.meta-reverse-dns]
  why: Which prefixes are reserved depends on the order of the labels.
  fix: Write `com.example/`, not `example.com/`.
  faults: [meta-prefix-forward]
  reference: [jsonrpc-rich-meta]

- id: jsonrpc/meta-reserved-prefix
  title: The server's own `_meta` keys avoid the prefixes that MCP reserves
  level: advice
  revisions: 2025-06-18..
  requirements: [jsonrpc.meta-reserved-prefix, jsonrpc.meta-reserved-label]
  why: A later revision may give the key another meaning.
  fix: Use a domain of your own as the prefix.
  faults: [meta-prefix-reserved]

- id: jsonrpc/meta-trace-context
  title: Trace context in `_meta` has the W3C formats
  level: must
  revisions: modern
  requirements: [jsonrpc.meta-trace-context]
  why: Tracers discard anything else.
  fix: Let an OpenTelemetry propagator write `traceparent`, `tracestate` and `baggage`.
  faults: [traceparent-invalid]
  reference: [jsonrpc-rich-meta]

- id: jsonrpc/survives-garbage
  title: The server goes on after empty input, bare values and bytes that are not UTF-8
  level: advice
  once: true
  disruptive: true
  requirements: [jsonrpc.survives-bad-input]
  why: One bad message must not take the server from everyone.
  fix: Catch errors in decoding and parsing for each message, and go on reading.
  faults: [crash-on-null]

- id: jsonrpc/survives-deep-input
  title: The server goes on after a message that is nested 20,000 deep
  level: advice
  once: true
  disruptive: true
  requirements: [jsonrpc.survives-bad-input]
  why: One bad message must not take the server from everyone.
  fix: Limit the depth that the parser accepts, and answer with an error.
  faults: [crash-on-deep-input]

- id: jsonrpc/survives-large-input
  title: The server goes on after a message of 1 MiB
  level: advice
  once: true
  disruptive: true
  requirements: [jsonrpc.survives-bad-input]
  why: Arguments that hold a file reach this size in ordinary use.
  fix: Read the message whole, or skip it and answer with an error.
  faults: [crash-on-large-input]

- id: jsonrpc/stays-up
  title: The server keeps answering through the whole run
  level: must
  requirements: [jsonrpc.request-answered]
  why: One odd message from one client must not take the server from all the others.
  fix: Catch errors for each message, answer with a JSON-RPC error, and go on reading.
  faults: [crash-on-call]
