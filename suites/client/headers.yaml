- id: client-headers/legacy-version
  title: Each request after initialize has MCP-Protocol-Version
  level: must
  revisions: 2025-06-18..2025-11-25
  transports: [http]
  requirements: [client-headers.version-sent-legacy]
  why: The server assumes 2025-03-26 otherwise.
  fix: Send the header with every POST, GET and DELETE.
  faults: [client-no-version-header]

- id: client-headers/negotiated-version
  title: MCP-Protocol-Version names the agreed revision
  level: should
  revisions: 2025-06-18..2025-11-25
  transports: [http]
  provoked_by: [client-era/older-revision]
  requirements: [client-headers.version-negotiated]
  why: An older server refuses a version that it does not know.
  fix: Take the value from the initialize result.
  faults: [client-fixed-version-header]

- id: client-headers/version
  title: MCP-Protocol-Version equals the version in _meta
  level: must
  revisions: modern
  transports: [http]
  requirements: [client-headers.version-sent]
  why: The server answers 400 with -32020.
  fix: Derive the header from the body.
  faults: [client-no-version-header, client-fixed-version-header]

- id: client-headers/method
  title: Mcp-Method equals the method
  level: must
  revisions: modern
  transports: [http]
  requirements: [client-headers.method-sent]
  why: The server answers 400 with -32020.
  fix: Derive the header from the body.
  faults: [client-no-method-header, client-encodes-method]

- id: client-headers/name
  title: Mcp-Name stands for the name, URI or task id
  level: must
  revisions: modern
  transports: [http]
  requirements: [client-headers.name-sent, client-headers.name-encoded, client-tasks.name-header]
  why: The server answers 400 with -32020.
  fix: Derive the header from the body, in the Base64 form if the value is not safe as it is.
  faults: [client-no-name-header, client-name-not-encoded, client-no-task-name-header]

- id: client-headers/param-sent
  title: Each argument marked with x-mcp-header has its header
  level: must
  revisions: modern
  transports: [http]
  provoked_by: [client-headers/annotated-tool, client-mrtr/retry-complete]
  requirements: [client-headers.param-sent]
  why: The server answers 400 with -32020.
  fix: Mirror every marked argument that has a value, also nested ones, 0, false and the empty string.
  faults: [client-nested-not-mirrored, client-false-not-mirrored, client-retries-unmirrored]

- id: client-headers/param-value
  title: Each Mcp-Param header stands for its argument
  level: must
  revisions: modern
  transports: [http]
  provoked_by: [client-headers/annotated-tool]
  requirements:
    - client-headers.param-conversion
    - client-headers.param-encoded
    - client-headers.sentinel-encoded
    - client-headers.param-safe-integer
  why: The server refuses the call, or a gateway routes it by another value.
  fix: Write booleans in lower case, and use the Base64 form for all that is not plain ASCII or looks encoded.
  faults: [client-python-booleans, client-padding-not-encoded, client-sentinel-not-encoded]

- id: client-headers/param-omitted
  title: An argument that is null or left out has no header
  level: must
  revisions: modern
  transports: [http]
  provoked_by: [client-headers/annotated-tool]
  requirements: [client-headers.param-omitted]
  why: The server answers 400 with -32020.
  fix: Send no header for it.
  faults: [client-mirrors-absent]

- id: client-headers/annotated-tool
  title: A tool with valid x-mcp-header annotations can be called
  level: must
  revisions: modern
  transports: [http]
  requirements: [client-headers.param-sent]
  why: Clients have to support them.
  fix: Encode the values that a header cannot hold, instead of failing.
  faults: [client-chokes-on-annotations]

- id: client-headers/unsafe-name
  title: A tool whose name a header cannot hold can be called
  level: must
  revisions: modern
  transports: [http]
  requirements: [client-headers.name-encoded]
  why: Names need not be ASCII.
  fix: Put the name into Mcp-Name in the Base64 form.
  faults: [client-chokes-on-names]

- id: client-headers/invalid-tool-dropped
  title: Tools with an invalid x-mcp-header are left out, and the others kept
  level: must
  revisions: modern
  transports: [http]
  requirements: [client-headers.invalid-tool-dropped]
  why: Such an annotation can inject or shadow a header.
  fix: Check the annotations when you list the tools, and drop only those at fault.
  faults: [client-keeps-invalid-tools]

- id: client-headers/mismatch-recovery
  title: Error -32020 leads to a new listing and a retry
  level: should
  revisions: modern
  transports: [http]
  requirements: [client-headers.mismatch-relist]
  why: A tool's annotations can change after it was listed.
  fix: List the tools again, and retry once with the new headers.
  faults: [client-no-mismatch-recovery]
