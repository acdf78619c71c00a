- id: schema.valid
  level: must
  revisions: 2025-11-25..
  page: basic#schema-validation
  text: Each schema that the server publishes is valid in the dialect that its $schema names, or in 2020-12 if it names none.

- id: schema.valid-early
  level: advice
  revisions: ..2025-06-18
  page: server/tools#tool
  text: Each schema that the server publishes is valid in some dialect of JSON Schema.

- id: schema.refs-resolve
  level: advice
  revisions: all
  page: basic#schema-validation
  earlier:
    2025-06-18: server/tools#tool
  text: Each local $ref in a published schema leads to a subschema, and none loops without consuming input.

- id: schema.dialect-recommended
  level: should
  revisions: 2025-11-25..
  page: basic#schema-dialect
  text: Published schemas are written in JSON Schema 2020-12, although other dialects are allowed.

- id: schema.default-dialect
  level: must
  revisions: 2025-11-25..
  page: basic#implementation-requirements
  text: JSON Schema 2020-12 is supported, and applied to any schema without $schema.

- id: schema.declared-dialect
  level: must
  revisions: 2025-11-25..
  page: basic#implementation-requirements
  text: A schema that names its dialect is applied by the rules of that dialect.

- id: schema.unsupported-dialect
  level: must
  revisions: 2025-11-25..
  page: basic#implementation-requirements
  text: A schema in a dialect that the server does not support leads to an error saying so.
  unseen: No message gives a server a schema to apply.

- id: schema.dialects-documented
  level: should
  revisions: 2025-11-25..
  page: basic#implementation-requirements
  text: The supported dialects are documented.
  unseen: It concerns documentation.

- id: schema.no-network-ref
  level: must
  revisions: modern
  page: basic#ref-resolution
  text: A $ref to a network URI is not fetched unless the operator has turned that on.
  unseen: No message gives a server a schema to apply, and its own fetches go to third parties.

- id: schema.self-contained
  level: advice
  revisions: modern
  page: basic#ref-resolution
  text: A published schema has no $ref to another document, since clients do not fetch it and may refuse the schema.

- id: schema.fetch-mode-guarded
  level: should
  revisions: modern
  page: basic#ref-resolution
  text: An opt-in mode that fetches a $ref limits hosts, time and size, and logs what it fetches.
  unseen: It concerns configuration, which does not cross the wire.

- id: schema.unresolved-ref-rejected
  level: should
  revisions: modern
  page: basic#ref-resolution
  text: A schema with an external $ref that cannot be resolved is rejected instead of accepting everything.
  unseen: No message gives a server a schema to apply, and it may hold the documents that its own schemas refer to.

- id: schema.validation-bounded
  level: should
  revisions: modern
  page: basic#composition-keyword-resource-use
  text: Validation has limits on depth, subschemas or time, so that no schema can stall the server.

- id: schema.cheap-to-validate
  level: advice
  revisions: modern
  page: basic#composition-keyword-resource-use
  text: A published schema stays within the depth and size that a bounded validator accepts.
