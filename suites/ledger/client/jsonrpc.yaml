- id: client-jsonrpc.envelope
  level: must
  revisions: all
  page: basic#messages
  earlier:
    2024-11-05: basic/messages
  text: Every message is a JSON-RPC 2.0 request, notification or response whose jsonrpc member is the string "2.0".

- id: client-jsonrpc.method-and-params
  level: must
  revisions: all
  page: basic#messages
  earlier:
    2024-11-05: basic/messages
  text: A request or notification names its method with a string, and its params, if present, are an object.

- id: client-jsonrpc.request-answered
  level: must
  revisions: legacy
  page: basic#messages
  earlier:
    2024-11-05: basic/messages
  text: Each request from the server gets exactly one response, unless it was cancelled.

- id: client-jsonrpc.method-not-found
  level: must
  revisions: legacy
  page: basic#messages
  earlier:
    2024-11-05: basic/messages
  text: A well-formed request for a method that the client does not have is answered with error -32601.

- id: client-jsonrpc.standard-code-meaning
  level: must
  revisions: legacy
  page: basic#messages
  earlier:
    2024-11-05: basic/messages
  text: The codes -32700 and -32600 to -32603 are used only for what JSON-RPC defines them to mean.

- id: client-jsonrpc.survives-bad-input
  level: advice
  revisions: all
  page: basic#messages
  earlier:
    2024-11-05: basic/messages
  text: The client keeps working after it has received a malformed, very deep or very large message.

- id: client-jsonrpc.unknown-members
  level: advice
  revisions: all
  page: basic#messages
  earlier:
    2024-11-05: basic/messages
  text: Members that the client does not know are tolerated wherever the schema leaves an object open.

- id: client-jsonrpc.request-id
  level: must
  revisions: all
  page: basic#requests
  earlier:
    2024-11-05: basic/messages#requests
  text: A request has an id that is a string or an integer, never null.

- id: client-jsonrpc.request-id-fresh
  level: must
  revisions: legacy
  page: basic#requests
  earlier:
    2024-11-05: basic/messages#requests
  text: The client never uses a request id twice in one session.

- id: client-jsonrpc.request-id-not-in-flight
  level: must
  revisions: modern
  page: basic#requests
  text: A request does not take the id of another request that is still waiting for its response.

- id: client-jsonrpc.any-id-accepted
  level: must
  revisions: legacy
  page: basic#requests
  earlier:
    2024-11-05: basic/messages#requests
  text: Any string or integer serves as the id of a server's request, including 0, negative numbers and the empty string.

- id: client-jsonrpc.response-id
  level: must
  revisions: legacy
  page: basic#responses
  earlier:
    2024-11-05: basic/messages#responses
  text: A response repeats the id of its request with the same type and value, unless that id could not be read.

- id: client-jsonrpc.result-or-error
  level: must
  revisions: legacy
  page: basic#responses
  earlier:
    2024-11-05: basic/messages#responses
  text: A response holds either result or error, never both and never neither.

- id: client-jsonrpc.result-object
  level: must
  revisions: legacy
  page: basic#responses
  earlier:
    2024-11-05: basic/messages#responses
  text: The result of a request is a JSON object.

- id: client-jsonrpc.matches-by-id
  level: advice
  revisions: all
  page: basic#responses
  earlier:
    2024-11-05: basic/messages#responses
  text: Responses are matched to requests by id, whatever order they arrive in.

- id: client-jsonrpc.error-shape
  level: must
  revisions: legacy
  page: basic#error-responses
  earlier:
    2025-06-18: basic#responses
    2024-11-05: basic/messages#responses
  text: An error is an object with an integer code and a string message.

- id: client-jsonrpc.error-message-concise
  level: should
  revisions: legacy
  page: schema#error
  earlier:
    2025-06-18: basic#responses
    2024-11-05: basic/messages#responses
  text: An error's message is one short sentence.

- id: client-jsonrpc.notification-no-id
  level: must
  revisions: all
  page: basic#notifications
  earlier:
    2024-11-05: basic/messages#notifications
  text: A notification has no id member.

- id: client-jsonrpc.notification-unanswered
  level: must
  revisions: all
  page: basic#notifications
  earlier:
    2024-11-05: basic/messages#notifications
  text: A notification gets no JSON-RPC response, even if its method is unknown; over HTTP a refusal may carry an error without an id.

- id: client-jsonrpc.utf8
  level: must
  revisions: 2025-03-26..
  page: basic/transports#messages
  earlier:
    2025-11-25: basic/transports
  text: Messages are encoded in UTF-8.

- id: client-jsonrpc.batch-received
  level: must
  revisions: 2025-03-26
  page: basic#batching
  text: A JSON-RPC batch is accepted, and each request in it is answered.

- id: client-jsonrpc.batch-notifications
  level: must
  revisions: 2025-03-26
  page: basic#batching
  text: The notifications in a batch get no responses, and a batch of notifications alone gets no array in reply.

- id: client-jsonrpc.no-batches
  level: must
  revisions: 2025-06-18..
  page: basic#messages
  text: The client sends single messages only, never a batch array.

- id: client-jsonrpc.result-type-unknown
  level: must
  revisions: modern
  page: basic#resulttype
  text: A result whose resultType the client does not know is treated as invalid.

- id: client-jsonrpc.result-type-absent
  level: must
  revisions: modern
  page: basic#resulttype
  text: A result without resultType, as servers of earlier revisions send, is treated as complete.

- id: client-jsonrpc.legacy-codes-closed
  level: must
  revisions: modern
  page: basic#error-codes
  text: No new error code is allocated between -32019 and -32000.
  unseen: The wire does not show when a code was allocated.

- id: client-jsonrpc.legacy-codes-meaningless
  level: must
  revisions: modern
  page: basic#error-codes
  text: No particular meaning is read into an error code from -32019 to -32000, other than -32002.

- id: client-jsonrpc.meta-key-prefix
  level: must
  revisions: 2025-06-18..
  page: basic#meta
  text: The prefix of a _meta key, if any, is dot-separated labels and a slash, where a label starts with a letter, ends with a letter or digit, and has only those and hyphens between.

- id: client-jsonrpc.meta-key-name
  level: must
  revisions: 2025-06-18..
  page: basic#meta
  text: The name part of a _meta key is empty, or starts and ends with a letter or digit and has only those, hyphens, underscores and dots between.

- id: client-jsonrpc.meta-reverse-dns
  level: should
  revisions: 2025-11-25..
  page: basic#meta
  text: A _meta key prefix is a domain name written in reverse, such as com.example/.

- id: client-jsonrpc.meta-reserved-prefix
  level: advice
  revisions: 2025-11-25..
  page: basic#meta
  text: Keys of the client's own do not use a _meta prefix whose second label is mcp or modelcontextprotocol.

- id: client-jsonrpc.meta-reserved-label
  level: advice
  revisions: 2025-06-18
  page: basic#meta
  text: Keys of the client's own do not use a _meta prefix in which mcp or modelcontextprotocol comes before another label.

- id: client-jsonrpc.meta-no-assumptions
  level: must
  revisions: 2025-06-18..
  page: basic#meta
  text: Nothing is assumed about the value of a reserved _meta key beyond what the specification defines, so an unfamiliar one does no harm.

- id: client-jsonrpc.meta-trace-context
  level: must
  revisions: modern
  page: basic#meta
  text: In _meta, traceparent and tracestate follow W3C Trace Context, and baggage follows W3C Baggage.

- id: client-jsonrpc.custom-transport
  level: must
  revisions: all
  page: basic/transports#custom-transports
  text: A custom transport keeps the JSON-RPC format and the revision's lifecycle or message patterns and request metadata.
  unseen: Only the standard transports can be observed.

- id: client-jsonrpc.custom-transport-documented
  level: should
  revisions: all
  page: basic/transports#custom-transports
  text: A custom transport documents how it connects and exchanges messages.
  unseen: It concerns documentation.

- id: client-jsonrpc.custom-transport-framing
  level: should
  revisions: modern
  page: basic/transports#custom-transports
  text: A custom transport over a reliable byte stream frames messages as stdio does.
  unseen: Only the standard transports can be observed.

- id: client-jsonrpc.valid-accepted
  level: must
  revisions: all
  page: basic
  text: The client supports the base protocol and its lifecycle, so it does not fail on a message that they and the schema allow.
