- id: client-resources/request-shape
  title: Requests about resources have their shapes
  level: must
  provoked_by: [client-prompts/follows-cursor]
  requirements: [client-resources.request-shape]
  why: The server answers -32602.
  fix: Send `uri` as a string.
  faults: [client-read-without-uri]
