- id: tools.capability-declared
  level: must
  revisions: all
  page: server/tools#capabilities
  text: A server that offers tools declares the tools capability.

- id: tools.list-answered
  level: must
  revisions: modern
  page: server/tools#capabilities
  text: A server that declares tools answers tools/list with those available to the caller, which may be none.

- id: tools.list-same-everywhere
  level: must
  revisions: modern
  page: server/tools#capabilities
  text: For the same credentials, the set of tools does not depend on the connection or on other requests made over it.

- id: tools.list-order
  level: should
  revisions: modern
  page: server/tools#capabilities
  text: An unchanged set of tools is listed in the same order every time.

- id: tools.list-shape
  level: must
  revisions: all
  page: server/tools#listing-tools
  text: A tools/list result, and each tool in it, has the shape that the schema gives.

- id: tools.listed-tool-callable
  level: advice
  revisions: all
  page: server/tools#calling-tools
  text: A tool that is listed is not reported as unknown when called.

- id: tools.arguments-optional
  level: advice
  revisions: all
  page: server/tools#calling-tools
  text: A call that leaves out arguments is served if the tool requires none.

- id: tools.list-changed
  level: should
  revisions: all
  page: server/tools#list-changed-notification
  text: A server that declares tools.listChanged sends a notification when its tools change, in the modern era to those who subscribed.

- id: tools.list-changed-declared
  level: advice
  revisions: all
  page: server/tools#list-changed-notification
  text: Only a server that declares tools.listChanged sends notifications/tools/list_changed.

- id: tools.input-schema-object
  level: must
  revisions: all
  page: server/tools#tool
  text: A tool's inputSchema is a JSON Schema object whose type is "object".

- id: tools.output-schema-object
  level: must
  revisions: 2025-06-18..2025-11-25
  page: server/tools#tool
  text: A tool's outputSchema, if any, is a JSON Schema object whose type is "object".

- id: tools.description
  level: advice
  revisions: all
  page: server/tools#tool
  text: Each tool has a description from which a model can tell what it does.

- id: tools.name-unique-early
  level: advice
  revisions: ..2025-06-18
  page: server/tools#tool
  text: No two tools have the same name.

- id: tools.name-length
  level: should
  revisions: 2025-11-25..
  page: server/tools#tool-names
  text: A tool name has 1 to 128 characters.

- id: tools.name-characters
  level: should
  revisions: 2025-11-25..
  page: server/tools#tool-names
  text: A tool name has only ASCII letters, digits, underscores, hyphens and dots.

- id: tools.name-unique
  level: should
  revisions: 2025-11-25..
  page: server/tools#tool-names
  text: No two tools of a server have the same name.

- id: tools.name-case-sensitive
  level: should
  revisions: 2025-11-25..
  page: server/tools#tool-names
  text: Tool names that differ in case are different names.

- id: tools.result-shape
  level: must
  revisions: all
  page: server/tools#tool-result
  text: A tools/call result has the shape that the schema gives, with a content array of block types that the revision defines.

- id: tools.content-base64
  level: must
  revisions: all
  page: server/tools#tool-result
  text: Image data, audio data and resource blobs in a tool result are valid Base64.

- id: tools.embedded-needs-resources
  level: should
  revisions: 2025-06-18..
  page: server/tools#embedded-resources
  text: A server whose tools return embedded resources also has the resources capability.

- id: tools.structured-is-object
  level: must
  revisions: 2025-06-18..2025-11-25
  page: server/tools#structured-content
  text: The structuredContent of a result, if any, is a JSON object.

- id: tools.structured-as-text
  level: should
  revisions: 2025-06-18..
  page: server/tools#structured-content
  text: A result with structuredContent also has that JSON, serialized, in a text block.

- id: tools.structured-present
  level: must
  revisions: 2025-06-18..
  page: server/tools#output-schema
  text: A successful result of a tool that has an outputSchema includes structuredContent.

- id: tools.structured-conforms
  level: must
  revisions: 2025-06-18..
  page: server/tools#output-schema
  text: The structuredContent of a successful result is valid against the tool's outputSchema.

- id: tools.unknown-tool
  level: advice
  revisions: all
  page: server/tools#error-handling
  text: A call to a tool that does not exist gets a JSON-RPC error, usually -32602, and not a result.

- id: tools.malformed-call
  level: advice
  revisions: all
  page: server/tools#error-handling
  text: A tools/call that does not fit the request schema, such as one with no name, gets a JSON-RPC error.

- id: tools.invalid-arguments-in-result
  level: advice
  revisions: 2025-11-25..
  page: server/tools#error-handling
  text: Arguments that fail the tool's own validation are reported in a result with isError, so that the model can correct them.

- id: tools.execution-error-in-result
  level: should
  revisions: all
  page: schema#calltoolresult
  earlier:
    2025-03-26: server/tools#error-handling
  text: A failure inside a tool is reported in a result with isError set to true, not as a JSON-RPC error.

- id: tools.handle-errors
  level: advice
  revisions: modern
  page: server/tools#stateful-tools
  text: A call with an unknown or expired state handle gets a result with isError that says so.
  unseen: A handle looks like any other string on the wire.

- id: tools.inputs-validated
  level: must
  revisions: all
  page: server/tools#security-considerations
  text: Tool arguments are validated, so ones that break the inputSchema get an error or a result with isError.

- id: tools.access-controlled
  level: must
  revisions: all
  page: server/tools#security-considerations
  text: Access to tools is controlled.
  unseen: What is allowed, and to whom, is a policy that the wire does not state.

- id: tools.rate-limited
  level: must
  revisions: all
  page: server/tools#security-considerations
  text: Tool calls are rate limited.
  unseen: No rate is specified, so no observed rate is too high.

- id: tools.outputs-sanitized
  level: must
  revisions: all
  page: server/tools#security-considerations
  text: Tool output is sanitized.
  unseen: The specification does not say what sanitized output is.
