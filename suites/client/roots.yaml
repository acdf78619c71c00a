- id: client-roots/answered
  title: roots/list is served if declared, and otherwise gets error -32601
  level: should
  revisions: legacy
  requirements: [client-roots.unsupported]
  why: That is how a server learns that there are no roots.
  fix: Answer -32601 when you have no handler for roots.
  faults: [client-roots-wrong-code]

- id: client-roots/result-shape
  title: A list of roots has its shape
  level: must
  requirements: [client-roots.result-shape, client-mrtr.responses-shape]
  why: The server refuses it.
  fix: Send each root as an object with a `uri`.
  faults: [client-roots-as-strings]

- id: client-roots/uris
  title: Each root is a file:// URI without path traversal
  level: must
  requirements: [client-roots.file-uri, client-roots.uris-validated]
  why: The server is pointed at the wrong place.
  fix: Resolve the path, and write it as a file:// URI.
  faults: [client-root-is-a-path, client-root-climbs]
