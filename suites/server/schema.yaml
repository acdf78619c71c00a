- id: schema/root-type
  title: A tool's inputSchema, and before 2026-07-28 its outputSchema, has the type "object"
  level: must
  requirements: [tools.input-schema-object, tools.output-schema-object]
  why: Clients that validate the list drop all tools over one such schema.
  fix: 'Put "type": "object" at the root, also for a tool with no arguments.'
  faults: [input-schema-null, input-schema-of-array]

- id: schema/valid
  title: Each schema is valid in its dialect, which is 2020-12 unless $schema names another
  level: must
  revisions: 2025-11-25..
  requirements: [schema.valid]
  why: Validators and model APIs refuse it, often along with all other tools.
  fix: Correct the keyword, or name the dialect in $schema; `mcpassay schema check` lists every problem.
  faults: [schema-with-unknown-type, output-schema-of-draft-04]

- id: schema/refs-resolve
  title: Each local $ref leads to a schema, and none loops in place
  level: must
  revisions: 2025-11-25..
  requirements: [schema.valid, schema.refs-resolve]
  why: No validator can apply such a schema, and some overflow their stack.
  fix: Include what is referred to under $defs, and let recursion pass through a property or an item.
  faults: [schema-ref-dangles, schema-refs-loop]

- id: schema/valid-early
  title: Each schema is valid in some dialect on older revisions
  level: advice
  revisions: ..2025-06-18
  requirements: [schema.valid-early, schema.refs-resolve]
  why: Validators and model APIs refuse it, often along with all other tools.
  fix: Correct the keyword or the reference; `mcpassay schema check` lists every problem.
  faults: [schema-with-unknown-type, schema-ref-dangles]

- id: schema/self-contained
  title: No schema refers to another document
  level: advice
  requirements: [schema.self-contained]
  why: Clients must not fetch it, and are told to refuse the schema.
  fix: Copy what is referred to into $defs.
  faults: [schema-ref-remote]

- id: schema/portable
  title: Each schema uses a standard dialect, and ECMA-262 patterns
  level: advice
  requirements: [schema.dialect-recommended]
  why: Clients refuse a schema that their validator cannot compile.
  fix: Write the schema in 2020-12, with patterns that JavaScript accepts.
  faults: [schema-of-unknown-dialect]

- id: schema/within-budgets
  title: Each schema is within the budgets of a bounded validator
  level: advice
  requirements: [schema.cheap-to-validate]
  why: Clients and gateways limit depth, size and work, and drop a tool that is past them.
  fix: Flatten the schema, and use fewer nested references and alternatives.
  faults: [schema-explodes]

- id: schema/deep-arguments
  title: The server goes on serving after deeply nested arguments
  level: advice
  needs: [callable-tool]
  disruptive: true
  once: true
  requirements: [schema.validation-bounded]
  why: Otherwise one request takes the server away from every client.
  fix: Limit the nesting of a message before parsing and validating it.
  faults: [deep-arguments-crash]

- id: schema/large-arguments
  title: The server goes on serving after a mebibyte of arguments
  level: advice
  needs: [callable-tool]
  disruptive: true
  once: true
  why: Models paste whole files into arguments.
  fix: Serve a large message or refuse it, and go on reading.
  faults: [large-arguments-crash]
