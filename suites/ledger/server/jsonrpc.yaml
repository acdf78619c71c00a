- id: jsonrpc.envelope
  level: must
  revisions: all
  page: basic#messages
  earlier:
    2024-11-05: basic/messages
  text: Every message is a JSON-RPC 2.0 request, notification or response whose jsonrpc member is the string "2.0".

- id: jsonrpc.method-and-params
  level: must
  revisions: all
  page: basic#messages
  earlier:
    2024-11-05: basic/messages
  text: A request or notification names its method with a string, and its params, if present, are an object.

- id: jsonrpc.params-optional
  level: must
  revisions: legacy
  page: basic#requests
  earlier:
    2024-11-05: basic/messages#requests
  text: A request whose method has no required parameter is valid without params.

- id: jsonrpc.request-answered
  level: must
  revisions: all
  page: basic#messages
  earlier:
    2024-11-05: basic/messages
  text: Each request gets exactly one response, unless it was cancelled or is a subscription that is still open.

- id: jsonrpc.method-not-found
  level: must
  revisions: all
  page: basic#messages
  earlier:
    2024-11-05: basic/messages
  text: A well-formed request for a method that the server does not have is answered with error -32601.

- id: jsonrpc.parse-error
  level: must
  revisions: all
  page: basic#messages
  earlier:
    2024-11-05: basic/messages
  text: When text that is not JSON is answered with a JSON-RPC error, the code is -32700.

- id: jsonrpc.invalid-request
  level: must
  revisions: all
  page: basic#messages
  earlier:
    2024-11-05: basic/messages
  text: JSON that is not a valid request object never gets a result, and -32600 is the error code that stands for it.

- id: jsonrpc.invalid-params
  level: must
  revisions: all
  page: basic#messages
  earlier:
    2024-11-05: basic/messages
  text: A request whose params lack a required member or have the wrong type is refused, and -32602 is the error code that stands for it.

- id: jsonrpc.standard-code-meaning
  level: must
  revisions: all
  page: basic#messages
  earlier:
    2024-11-05: basic/messages
  text: The codes -32700 and -32600 to -32603 are used only for what JSON-RPC defines them to mean.

- id: jsonrpc.reserved-codes
  level: advice
  revisions: all
  page: basic#messages
  earlier:
    2024-11-05: basic/messages
  text: Error codes from -32768 to -32100 are not used, apart from the five that JSON-RPC defines.

- id: jsonrpc.malformed-answered
  level: advice
  revisions: all
  page: basic#messages
  earlier:
    2024-11-05: basic/messages
  text: Input that is not a valid message gets an error in reply instead of silence.

- id: jsonrpc.survives-bad-input
  level: advice
  revisions: all
  page: basic#messages
  earlier:
    2024-11-05: basic/messages
  text: The server keeps working after it has received a malformed, very deep or very large message.

- id: jsonrpc.unknown-members
  level: advice
  revisions: all
  page: basic#messages
  earlier:
    2024-11-05: basic/messages
  text: Members that the server does not know are tolerated wherever the schema leaves an object open.

- id: jsonrpc.request-id
  level: must
  revisions: legacy
  page: basic#requests
  earlier:
    2024-11-05: basic/messages#requests
  text: A request from the server has an id that is a string or an integer, never null.

- id: jsonrpc.request-id-fresh
  level: must
  revisions: legacy
  page: basic#requests
  earlier:
    2024-11-05: basic/messages#requests
  text: The server never uses a request id twice in one session.

- id: jsonrpc.any-id-accepted
  level: must
  revisions: all
  page: basic#requests
  earlier:
    2024-11-05: basic/messages#requests
  text: Any string or integer serves as a request id, including 0, negative numbers and the empty string.

- id: jsonrpc.invalid-id-refused
  level: advice
  revisions: all
  page: basic#requests
  earlier:
    2024-11-05: basic/messages#requests
  text: A request whose id is null, or neither a string nor an integer, does not get a result.

- id: jsonrpc.response-id
  level: must
  revisions: all
  page: basic#responses
  earlier:
    2024-11-05: basic/messages#responses
  text: A response repeats the id of its request with the same type and value, unless that id could not be read.

- id: jsonrpc.response-solicited
  level: must
  revisions: all
  page: basic#responses
  earlier:
    2024-11-05: basic/messages#responses
  text: A response that has an id answers a request which the client sent and which has not been answered yet.

- id: jsonrpc.result-or-error
  level: must
  revisions: all
  page: basic#responses
  earlier:
    2024-11-05: basic/messages#responses
  text: A response holds either result or error, never both and never neither.

- id: jsonrpc.result-object
  level: must
  revisions: all
  page: basic#responses
  earlier:
    2024-11-05: basic/messages#responses
  text: The result of a request is a JSON object.

- id: jsonrpc.error-shape
  level: must
  revisions: all
  page: basic#error-responses
  earlier:
    2025-06-18: basic#responses
    2024-11-05: basic/messages#responses
  text: An error is an object with an integer code and a string message.

- id: jsonrpc.unreadable-id
  level: must
  revisions: all
  page: basic#error-responses
  earlier:
    2025-06-18: basic#responses
    2024-11-05: basic/messages#responses
  text: An error for a message whose id could not be read makes up no id, and so has a null id or none.

- id: jsonrpc.error-message-concise
  level: should
  revisions: all
  page: schema#error
  earlier:
    2025-06-18: basic#responses
    2024-11-05: basic/messages#responses
  text: An error's message is one short sentence.

- id: jsonrpc.notification-no-id
  level: must
  revisions: all
  page: basic#notifications
  earlier:
    2024-11-05: basic/messages#notifications
  text: A notification has no id member.

- id: jsonrpc.notification-unanswered
  level: must
  revisions: all
  page: basic#notifications
  earlier:
    2024-11-05: basic/messages#notifications
  text: A notification gets no JSON-RPC response, even if its method is unknown; over HTTP a refusal may carry an error without an id.

- id: jsonrpc.utf8
  level: must
  revisions: 2025-03-26..
  page: basic/transports#messages
  earlier:
    2025-11-25: basic/transports
  text: Messages are encoded in UTF-8.

- id: jsonrpc.batch-received
  level: must
  revisions: 2025-03-26
  page: basic#batching
  text: A JSON-RPC batch is accepted, and each request in it is answered.

- id: jsonrpc.batch-notifications
  level: must
  revisions: 2025-03-26
  page: basic#batching
  text: The notifications in a batch get no responses, and a batch of notifications alone gets no array in reply.

- id: jsonrpc.batch-invalid
  level: must
  revisions: 2025-03-26
  page: basic#batching
  text: An empty batch gets a single error, and an invalid member of a batch does not get a result.

- id: jsonrpc.no-batches
  level: must
  revisions: 2025-06-18..
  page: basic#messages
  text: The server sends single messages only, never a batch array.

- id: jsonrpc.batch-refused
  level: advice
  revisions: 2025-06-18..
  page: basic#messages
  text: A batch array is refused, since these revisions have no batches.

- id: jsonrpc.result-type
  level: must
  revisions: modern
  page: basic#resulttype
  text: Every result has a string resultType.

- id: jsonrpc.result-type-known
  level: must
  revisions: modern
  page: basic#resulttype
  text: A resultType is complete, input_required, or a value from an extension that the capabilities advertise.

- id: jsonrpc.legacy-codes
  level: should
  revisions: modern
  page: basic#error-codes
  text: Error codes from -32019 to -32000 are avoided; only implementations that already used them are excused.

- id: jsonrpc.legacy-codes-closed
  level: must
  revisions: modern
  page: basic#error-codes
  text: No new error code is allocated between -32019 and -32000.
  unseen: The wire does not show when a code was allocated.

- id: jsonrpc.undefined-codes
  level: must
  revisions: modern
  page: basic#error-codes
  text: No error code from -32099 to -32020 is sent unless the specification defines it, as it does -32020, -32021 and -32022.

- id: jsonrpc.defined-code-meaning
  level: must
  revisions: modern
  page: basic#error-codes
  text: Error -32020 is sent only for bad headers, -32021 only for a missing client capability, and -32022 only for an unsupported version.

- id: jsonrpc.retired-codes
  level: must
  revisions: modern
  page: basic#error-codes
  text: The retired error codes -32002 and -32042 are never sent in answer to a modern request.

- id: jsonrpc.application-codes
  level: should
  revisions: modern
  page: basic#error-codes
  text: Error codes of the server's own lie outside the range from -32768 to -32000.

- id: jsonrpc.no-server-requests
  level: must
  revisions: modern
  page: basic/patterns
  text: The server never sends a JSON-RPC request, on any transport or stream.

- id: jsonrpc.meta-open
  level: must
  revisions: all
  page: basic#meta
  earlier:
    2025-03-26: basic#messages
    2024-11-05: basic/messages
  text: The _meta of a message is an object, which may hold any members besides those that the schema defines.

- id: jsonrpc.meta-key-prefix
  level: must
  revisions: 2025-06-18..
  page: basic#meta
  text: The prefix of a _meta key, if any, is dot-separated labels and a slash, where a label starts with a letter, ends with a letter or digit, and has only those and hyphens between.

- id: jsonrpc.meta-key-name
  level: must
  revisions: 2025-06-18..
  page: basic#meta
  text: The name part of a _meta key is empty, or starts and ends with a letter or digit and has only those, hyphens, underscores and dots between.

- id: jsonrpc.meta-reverse-dns
  level: should
  revisions: 2025-11-25..
  page: basic#meta
  text: A _meta key prefix is a domain name written in reverse, such as com.example/.

- id: jsonrpc.meta-reserved-prefix
  level: advice
  revisions: 2025-11-25..
  page: basic#meta
  text: Keys of the server's own do not use a _meta prefix whose second label is mcp or modelcontextprotocol.

- id: jsonrpc.meta-reserved-label
  level: advice
  revisions: 2025-06-18
  page: basic#meta
  text: Keys of the server's own do not use a _meta prefix in which mcp or modelcontextprotocol comes before another label.

- id: jsonrpc.meta-no-assumptions
  level: must
  revisions: 2025-06-18..
  page: basic#meta
  text: Nothing is assumed about the value of a reserved _meta key beyond what the specification defines, so an unfamiliar one does no harm.

- id: jsonrpc.meta-trace-context
  level: must
  revisions: modern
  page: basic#meta
  text: In _meta, traceparent and tracestate follow W3C Trace Context, and baggage follows W3C Baggage.

- id: jsonrpc.custom-transport
  level: must
  revisions: all
  page: basic/transports#custom-transports
  text: A custom transport keeps the JSON-RPC format and the revision's lifecycle or message patterns and request metadata.
  unseen: Only the standard transports can be observed.

- id: jsonrpc.custom-transport-documented
  level: should
  revisions: all
  page: basic/transports#custom-transports
  text: A custom transport documents how it connects and exchanges messages.
  unseen: It concerns documentation.

- id: jsonrpc.custom-transport-framing
  level: should
  revisions: modern
  page: basic/transports#custom-transports
  text: A custom transport over a reliable byte stream frames messages as stdio does.
  unseen: Only the standard transports can be observed.
