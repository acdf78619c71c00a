- id: client-tools.request-shape
  level: must
  revisions: all
  page: server/tools#listing-tools
  text: A tools/list or tools/call request has the shape that the schema gives.

- id: client-tools.annotations-untrusted
  level: must
  revisions: 2025-03-26..
  page: server/tools#tool
  text: Tool annotations are not trusted unless the server is.
  unseen: The wire does not show which servers the client trusts.

- id: client-tools.name-case-sensitive
  level: should
  revisions: 2025-11-25..
  page: server/tools#tool-names
  text: Tool names that differ in case are different names.

- id: client-tools.name-collisions
  level: should
  revisions: modern
  page: server/tools#tool-names
  text: A client that merges the tools of several servers keeps equal names apart, without relying on serverInfo.name.
  unseen: What reaches the model is not visible to the server.

- id: client-tools.content-types
  level: advice
  revisions: all
  page: server/tools#tool-result
  text: Every type of content block that the revision defines is accepted in a tool result.

- id: client-tools.structured-any-value
  level: advice
  revisions: modern
  page: server/tools#structured-content
  text: Any JSON value is accepted as structuredContent, not only an object.

- id: client-tools.structured-validated
  level: should
  revisions: 2025-06-18..
  page: server/tools#output-schema
  text: The structuredContent of a result is checked against the tool's outputSchema.

- id: client-tools.errors-reach-model
  level: should
  revisions: 2025-11-25..
  page: server/tools#error-handling
  text: Tool results with isError are passed to the model.
  unseen: What reaches the model is not visible to the server.

- id: client-tools.confirms-sensitive
  level: should
  revisions: all
  page: server/tools#security-considerations
  text: The user sees a call's inputs beforehand and confirms sensitive operations.
  unseen: It concerns the user interface.

- id: client-tools.results-validated
  level: should
  revisions: all
  page: server/tools#security-considerations
  text: Tool results are validated before the model sees them.
  unseen: What reaches the model is not visible to the server.

- id: client-tools.call-timeout
  level: should
  revisions: all
  page: server/tools#security-considerations
  text: Tool calls have a timeout.

- id: client-tools.usage-logged
  level: should
  revisions: all
  page: server/tools#security-considerations
  text: Tool use is logged for audit.
  unseen: Local logs do not cross the wire.

- id: client-tools.human-in-loop
  level: should
  revisions: all
  page: server/tools#user-interaction-model
  text: The user can see which tools are exposed and when they run, and can deny a call.
  unseen: It concerns the user interface.
