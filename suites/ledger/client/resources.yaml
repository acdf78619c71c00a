- id: client-resources.request-shape
  level: must
  revisions: all
  page: server/resources#listing-resources
  text: A request about resources has the shape that the schema gives.

- id: client-resources.not-found-either-code
  level: should
  revisions: modern
  page: server/resources#error-handling
  text: Error -32002 is understood as a missing resource, as well as -32602.
