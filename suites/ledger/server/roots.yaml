- id: roots.request-shape
  level: must
  revisions: all
  page: client/roots#listing-roots
  text: A roots/list request has the shape that the schema gives.

- id: roots.unavailable-handled
  level: should
  revisions: all
  page: client/roots#security-considerations
  text: The server copes with roots that are missing or no longer available.

- id: roots.boundaries-respected
  level: should
  revisions: all
  page: client/roots#security-considerations
  text: The server checks paths against the roots and works within them.
  unseen: File access does not cross the wire.

- id: roots.capability-checked
  level: should
  revisions: all
  page: client/roots#implementation-guidelines
  text: Roots are requested only from a client that declares the roots capability.

- id: roots.list-changed-handled
  level: should
  revisions: legacy
  page: client/roots#implementation-guidelines
  text: A notifications/roots/list_changed does the server no harm.

- id: roots.cached
  level: should
  revisions: all
  page: client/roots#implementation-guidelines
  text: Root information is cached where that is suitable.
  unseen: It is internal to the implementation.
