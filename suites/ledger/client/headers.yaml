- id: client-headers.version-sent
  level: must
  revisions: modern
  page: basic/transports/streamable-http#protocol-version-header
  text: Every posted request has an MCP-Protocol-Version equal to the version in its _meta.

- id: client-headers.version-sent-legacy
  level: must
  revisions: 2025-06-18..2025-11-25
  page: basic/transports#protocol-version-header
  text: Every HTTP request after initialize has an MCP-Protocol-Version header.

- id: client-headers.version-negotiated
  level: should
  revisions: 2025-06-18..2025-11-25
  page: basic/transports#protocol-version-header
  text: MCP-Protocol-Version names the version that initialize settled on.

- id: client-headers.method-sent
  level: must
  revisions: modern
  page: basic/transports/streamable-http#standard-request-headers
  text: Every posted request has an Mcp-Method equal to its method.

- id: client-headers.name-sent
  level: must
  revisions: modern
  page: basic/transports/streamable-http#standard-request-headers
  text: A tools/call or prompts/get has its name in Mcp-Name, and a resources/read has its URI there.

- id: client-headers.name-encoded
  level: must
  revisions: modern
  page: basic/transports/streamable-http#standard-request-headers
  text: A name or URI that is not safe as a plain header value goes into Mcp-Name in the Base64 form.

- id: client-headers.names-ignore-case
  level: must
  revisions: modern
  page: basic/transports/streamable-http#case-sensitivity
  text: Header names are matched without regard to case.

- id: client-headers.param-conversion
  level: must
  revisions: modern
  page: basic/transports/streamable-http#value-encoding
  text: A mirrored string is sent as it is, an integer in decimal, and a boolean as true or false.

- id: client-headers.param-encoded
  level: must
  revisions: modern
  page: basic/transports/streamable-http#value-encoding
  text: A value with non-ASCII or control characters, or with white space at either end, is sent as Base64 of its UTF-8 between =?base64? and ?=.

- id: client-headers.sentinel-encoded
  level: must
  revisions: modern
  page: basic/transports/streamable-http#value-encoding
  text: A plain value that itself starts with =?base64? and ends with ?= is sent encoded.

- id: client-headers.param-omitted
  level: must
  revisions: modern
  page: basic/transports/streamable-http#server-behavior-for-custom-headers
  text: No Mcp-Param header is sent for an argument that is null or left out.

- id: client-headers.param-sent
  level: must
  revisions: modern
  page: basic/transports/streamable-http#client-behavior
  text: Each argument marked with x-mcp-header, nested ones included, is mirrored in its Mcp-Param header.

- id: client-headers.mismatch-relist
  level: should
  revisions: modern
  page: basic/transports/streamable-http#client-behavior
  text: After error -32020 about Mcp-Param headers, the client lists the tools again and retries with the right headers.

- id: client-headers.param-safe-integer
  level: must
  revisions: modern
  page: basic/transports/streamable-http#schema-extension
  text: A mirrored integer is no further from zero than 2^53 - 1.

- id: client-headers.invalid-tool-dropped
  level: must
  revisions: modern
  page: basic/transports/streamable-http#schema-extension
  text: Over Streamable HTTP, a tool with an invalid x-mcp-header is left out of the tool list while the others stay usable.

- id: client-headers.invalid-tool-logged
  level: should
  revisions: modern
  page: basic/transports/streamable-http#schema-extension
  text: Dropping a tool for its x-mcp-header is logged with the name and the reason.
  unseen: Local logs do not cross the wire.
