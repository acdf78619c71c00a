- id: client-tools/request-shape
  title: tools/list and tools/call have their shapes
  level: must
  requirements: [client-tools.request-shape]
  why: The server answers -32602.
  fix: Send `name` as a string and `arguments` as an object, and leave out what has no value.
  faults: [client-arguments-as-text]

- id: client-tools/content-types
  title: Every type of content is accepted in a result
  level: should
  requirements: [client-jsonrpc.valid-accepted, client-tools.content-types]
  why: Tools return images, audio and resources as well as text.
  fix: Accept each type that the revision defines.
  faults: [client-chokes-on-links]

- id: client-tools/structured-any-value
  title: structuredContent may be any JSON value
  level: should
  revisions: modern
  requirements: [client-jsonrpc.valid-accepted, client-tools.structured-any-value]
  why: The modern era no longer asks for an object.
  fix: Accept any value, and any schema as `outputSchema`.
  faults: [client-needs-object-output]

- id: client-tools/output-validated
  title: structuredContent is checked against the outputSchema
  level: should
  revisions: 2025-06-18..
  once: true
  requirements: [client-tools.structured-validated]
  why: Callers rely on the schema.
  fix: Validate the result, and fail the call if it does not match.
  faults: [client-no-validation, client-checks-types-only]

- id: client-tools/name-case
  title: Tool names that differ in case are different tools
  level: should
  revisions: 2025-11-25..
  requirements: [client-tools.name-case-sensitive]
  why: One tool would be called in the place of another.
  fix: Keep names exactly as they are listed.
  faults: [client-folds-name-case]

- id: client-tools/optional-members
  title: A tool with only a name and a schema, and a result without content blocks, are accepted
  level: should
  requirements: [client-jsonrpc.valid-accepted]
  why: Many tools have no description, no arguments or nothing to say.
  fix: Do without `description`, `properties` and a first content block.
  faults: [client-needs-content]
