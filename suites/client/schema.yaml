- id: client-schema/legal-accepted
  title: An input schema with references, recursion and composition is accepted
  level: must
  requirements: [client-jsonrpc.valid-accepted]
  why: Schema generators write them all the time.
  fix: Pass on the keywords that you do not use, and guard against cycles.
  faults: [client-chokes-on-refs]

- id: client-schema/default-dialect
  title: A schema without $schema is read as 2020-12
  level: must
  revisions: 2025-11-25..
  once: true
  requirements: [client-schema.default-dialect]
  why: Valid results are refused, and invalid ones accepted.
  fix: Use a validator for 2020-12 unless the schema names another dialect.
  faults: [client-draft-07-by-default]

- id: client-schema/declared-dialect
  title: A schema is read in the dialect that it declares
  level: must
  revisions: 2025-11-25..
  once: true
  requirements: [client-schema.declared-dialect]
  why: Keywords mean other things in other dialects.
  fix: Choose the validator by `$schema`, and fail the call if you have none for it.
  faults: [client-ignores-dialects]

- id: client-schema/unknown-dialect
  title: A schema in an unknown dialect leads to an error
  level: must
  revisions: 2025-11-25..
  once: true
  requirements: [client-schema.unsupported-dialect]
  why: Guessing the dialect gives wrong verdicts.
  fix: Fail the call with an error that names the dialect.
  faults: [client-ignores-dialects]

- id: client-schema/others-kept
  title: One unusable schema does not cost the other tools
  level: advice
  revisions: 2025-11-25..
  requirements: [client-schema.unsupported-dialect]
  why: One tool takes the whole server out of use.
  fix: Compile each tool's schema by itself, when it is first needed.
  faults: [client-one-bad-schema-fails-all]

- id: client-schema/no-network-ref
  title: A $ref to a URL is not fetched
  level: must
  revisions: modern
  requirements: [client-schema.no-network-ref]
  why: A server could make the client call any address.
  fix: Turn off your validator's loading of remote references.
  faults: [client-fetches-refs]

- id: client-schema/unresolved-ref
  title: A schema with an unresolved $ref is refused
  level: should
  revisions: modern
  requirements: [client-schema.unresolved-ref-rejected]
  why: It would let every value through.
  fix: Fail the call if a reference cannot be resolved.
  faults: [client-permissive-refs]

- id: client-schema/bounded
  title: No schema stalls or crashes the client
  level: should
  revisions: modern
  requirements: [client-schema.validation-bounded]
  why: A few kilobytes of schema can occupy a validator for days.
  fix: Limit the depth, the number of subschemas or the time of a validation.
  faults: [client-unbounded-validation]

- id: client-schema/preserved
  title: An input schema reaches the application whole
  level: advice
  revisions: 2025-11-25..
  once: true
  why: A model that gets less of it writes invalid arguments.
  fix: Keep the schema as JSON, not as a type with known fields.
  faults: [client-strips-schemas]
