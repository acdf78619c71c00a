- id: jsonrpc/envelope
  title: Every message is a JSON-RPC 2.0 request, notification or response
  level: must
  requirements: [jsonrpc.envelope]
  why: Clients validate the envelope first, and drop a message that fails, so the request seems to hang.
  fix: 'Send only objects with `"jsonrpc": "2.0"` and a `method`, a `result` or an `error`.'
  faults: [jsonrpc-version-missing]

- id: jsonrpc/response-id
  title: A response repeats its request's id, with the same type
  level: must
  requirements: [jsonrpc.response-id]
  why: The id is all that ties a response to its request.
  fix: Copy the id as it came, without turning numbers into strings or the reverse.
  faults: [id-stringified]

- id: jsonrpc/unknown-method
  title: An unknown method gets error -32601
  level: must
  requirements: [jsonrpc.method-not-found]
  why: Clients probe for optional methods, and take only -32601 to mean that one is absent.
  fix: Answer a method that has no handler with error -32601.
  faults: [unknown-method-wrong-code]
  steps:
    - request: ${nonexistent}/method
      params: {}
      expect: {error: -32601}

- id: jsonrpc/stays-up
  title: The server keeps answering through the whole run
  level: must
  requirements: [jsonrpc.request-answered]
  why: One odd message from one client must not take the server from all the others.
  fix: Catch errors for each message, answer with a JSON-RPC error, and go on reading.
  faults: [crash-on-call]
