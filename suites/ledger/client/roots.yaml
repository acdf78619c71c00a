- id: client-roots.capability-declared
  level: must
  revisions: all
  page: client/roots#capabilities
  text: A client that supports roots declares it, in the modern era on each request.

- id: client-roots.result-shape
  level: must
  revisions: all
  page: client/roots#listing-roots
  text: A roots/list result has the shape that the schema gives.

- id: client-roots.file-uri
  level: must
  revisions: all
  page: client/roots#root
  text: The uri of each root starts with file://.

- id: client-roots.list-changed
  level: must
  revisions: legacy
  page: client/roots#root-list-changes
  text: A client that declares roots.listChanged sends a notification when its roots change.
  unseen: The server cannot make the roots change.

- id: client-roots.unsupported
  level: should
  revisions: legacy
  page: client/roots#error-handling
  text: A client without roots answers roots/list with error -32601.

- id: client-roots.internal-error
  level: should
  revisions: legacy
  page: client/roots#error-handling
  text: An internal failure while listing roots is reported as error -32603.
  unseen: The server cannot cause or recognise such a failure.

- id: client-roots.uris-validated
  level: must
  revisions: all
  page: client/roots#security-considerations
  text: Root URIs are validated, so that none holds a path traversal.

- id: client-roots.access-controlled
  level: must
  revisions: all
  page: client/roots#security-considerations
  text: Only permitted roots are exposed, under access control, and their availability is watched.
  unseen: What is allowed, and to whom, is a policy that the wire does not state.

- id: client-roots.user-control
  level: should
  revisions: all
  page: client/roots#implementation-guidelines
  text: The user consents to and manages the roots, which are checked before they are exposed and watched for changes.
  unseen: It concerns the user interface.
