- id: client-schema.default-dialect
  level: must
  revisions: 2025-11-25..
  page: basic#implementation-requirements
  text: JSON Schema 2020-12 is supported, and applied to any schema without $schema.

- id: client-schema.declared-dialect
  level: must
  revisions: 2025-11-25..
  page: basic#implementation-requirements
  text: A schema that names its dialect is applied by the rules of that dialect.

- id: client-schema.unsupported-dialect
  level: must
  revisions: 2025-11-25..
  page: basic#implementation-requirements
  text: A schema in a dialect that the client does not support leads to an error saying so, not to a crash.

- id: client-schema.dialects-documented
  level: should
  revisions: 2025-11-25..
  page: basic#implementation-requirements
  text: The supported dialects are documented.
  unseen: It concerns documentation.

- id: client-schema.no-network-ref
  level: must
  revisions: modern
  page: basic#ref-resolution
  text: A $ref to a network URI is not fetched unless the user has turned that on.

- id: client-schema.fetch-mode-guarded
  level: should
  revisions: modern
  page: basic#ref-resolution
  text: An opt-in mode that fetches a $ref limits hosts, time and size, and logs what it fetches.
  unseen: It concerns configuration, which does not cross the wire.

- id: client-schema.unresolved-ref-rejected
  level: should
  revisions: modern
  page: basic#ref-resolution
  text: A schema with an external $ref that cannot be resolved is rejected instead of accepting everything.

- id: client-schema.validation-bounded
  level: should
  revisions: modern
  page: basic#composition-keyword-resource-use
  text: Validation has limits on depth, subschemas or time, so that no schema can stall the client.
