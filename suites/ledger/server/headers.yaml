- id: headers.version-matches-body
  level: must
  revisions: modern
  page: basic/transports/streamable-http#protocol-version-header
  text: A request whose MCP-Protocol-Version differs from the version in _meta is refused with status 400 and error -32020.

- id: headers.version-required
  level: must
  revisions: modern
  page: basic/transports/streamable-http#protocol-version-header
  text: A request without MCP-Protocol-Version is refused with status 400 and error -32020, unless the server supports 2025-03-26 and treats it as that revision.

- id: headers.version-unsupported-400
  level: must
  revisions: 2025-06-18..2025-11-25
  page: basic/transports#protocol-version-header
  text: After initialize, status 400 is the answer whenever MCP-Protocol-Version is malformed or names a version that the server lacks.

- id: headers.version-default
  level: should
  revisions: 2025-06-18..2025-11-25
  page: basic/transports#protocol-version-header
  text: Without MCP-Protocol-Version or another way to tell, such as the session, the server assumes 2025-03-26.

- id: headers.method-required
  level: must
  revisions: modern
  page: basic/transports/streamable-http#server-validation
  text: A request without Mcp-Method is refused with status 400 and error -32020.

- id: headers.method-matches-body
  level: must
  revisions: modern
  page: basic/transports/streamable-http#server-validation
  text: A request whose Mcp-Method differs from the body is refused with status 400 and error -32020.

- id: headers.name-required
  level: must
  revisions: modern
  page: basic/transports/streamable-http#server-validation
  text: A tools/call, prompts/get or resources/read without Mcp-Name is refused with status 400 and error -32020.

- id: headers.name-matches-body
  level: must
  revisions: modern
  page: basic/transports/streamable-http#server-validation
  text: A request whose Mcp-Name, once decoded, differs from the name or URI in the body is refused with status 400 and error -32020.

- id: headers.invalid-characters
  level: must
  revisions: modern
  page: basic/transports/streamable-http#server-validation
  text: A request whose mirrored header has characters that are not allowed, or cannot be decoded, is refused with status 400 and error -32020.

- id: headers.mismatch-error
  level: must
  revisions: modern
  page: basic/transports/streamable-http#server-validation
  text: A failed header check is reported with both status 400 and a JSON-RPC error -32020.

- id: headers.integer-compared-numerically
  level: should
  revisions: modern
  page: basic/transports/streamable-http#server-validation
  text: An integer parameter is compared with its header by value, so 42.0 matches 42.

- id: headers.intermediary-status
  level: must
  revisions: modern
  page: basic/transports/streamable-http#server-validation
  text: An intermediary that refuses a request for its headers gives an HTTP error status.
  unseen: It binds intermediaries, not the endpoint.

- id: headers.intermediary-version
  level: should
  revisions: modern
  page: basic/transports/streamable-http#server-validation
  text: An intermediary that acts on mirrored headers refuses requests whose version does not have them validated.
  unseen: It binds intermediaries, not the endpoint.

- id: headers.names-ignore-case
  level: must
  revisions: modern
  page: basic/transports/streamable-http#case-sensitivity
  text: Header names are matched without regard to case.

- id: headers.values-keep-case
  level: must
  revisions: modern
  page: basic/transports/streamable-http#case-sensitivity
  text: Header values are compared with the body exactly, so one that differs only in case is a mismatch.

- id: headers.base64-decoded
  level: must
  revisions: modern
  page: basic/transports/streamable-http#value-encoding
  text: An Mcp-Name or Mcp-Param value between =?base64? and ?= is decoded before it is compared with the body.

- id: headers.base64-markers-exact
  level: must
  revisions: modern
  page: basic/transports/streamable-http#value-encoding
  text: Only a value with both markers, in lower case, is decoded; any other is compared as it stands.

- id: headers.param-matches-body
  level: must
  revisions: modern
  page: basic/transports/streamable-http#server-behavior-for-custom-headers
  text: A call whose declared Mcp-Param header, once decoded, differs from the argument is refused with status 400 and error -32020.

- id: headers.param-required
  level: must
  revisions: modern
  page: basic/transports/streamable-http#server-behavior-for-custom-headers
  text: A call that gives a value for a mirrored argument but leaves out its Mcp-Param header is refused with status 400 and error -32020.

- id: headers.param-absent
  level: must
  revisions: modern
  page: basic/transports/streamable-http#server-behavior-for-custom-headers
  text: No Mcp-Param header is expected for an argument that is null or left out.

- id: headers.param-unknown-ignored
  level: advice
  revisions: modern
  page: basic/transports/streamable-http#server-behavior-for-custom-headers
  text: An Mcp-Param header that the tool does not declare is ignored.

- id: headers.intermediary-forwards
  level: must
  revisions: modern
  page: basic/transports/streamable-http#server-behavior-for-custom-headers
  text: An intermediary passes on Mcp-Param headers that it does not know.
  unseen: It binds intermediaries, not the endpoint.

- id: headers.annotation-token
  level: must
  revisions: modern
  page: basic/transports/streamable-http#schema-extension
  text: An x-mcp-header value is a non-empty HTTP token, and so has no spaces, separators or control characters.

- id: headers.annotation-unique
  level: must
  revisions: modern
  page: basic/transports/streamable-http#schema-extension
  text: No two x-mcp-header values in one input schema are equal when case is ignored.

- id: headers.annotation-type
  level: must
  revisions: modern
  page: basic/transports/streamable-http#schema-extension
  text: Only string, integer and boolean parameters have x-mcp-header; number is not allowed.

- id: headers.annotation-reachable
  level: must
  revisions: modern
  page: basic/transports/streamable-http#schema-extension
  text: A property with x-mcp-header is reached from the schema root through properties alone, not through arrays, composition, conditions or $ref.

- id: headers.annotation-not-sensitive
  level: should
  revisions: modern
  page: server/tools#x-mcp-header
  text: Parameters that hold passwords, keys, tokens or personal data do not have x-mcp-header.
