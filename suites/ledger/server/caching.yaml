- id: caching.hints-present
  level: must
  revisions: modern
  page: server/utilities/caching#cacheable-results
  text: A complete result of server/discover, resources/read or any of the four list methods has ttlMs and cacheScope.

- id: caching.no-hints-on-interim
  level: advice
  revisions: modern
  page: server/utilities/caching#cacheable-results
  text: An input_required result has no caching hints.

- id: caching.ttl-non-negative
  level: must
  revisions: modern
  page: server/utilities/caching#time-to-live-ttl-field
  text: The ttlMs is an integer, zero or greater.

- id: caching.scope-value
  level: must
  revisions: modern
  page: server/utilities/caching#cache-scope-field
  text: The cacheScope is public or private.

- id: caching.scope-same-on-pages
  level: must
  revisions: modern
  page: server/utilities/caching#interaction-with-pagination
  text: All pages of one list have the same cacheScope.

- id: caching.public-is-shared
  level: advice
  revisions: modern
  page: server/utilities/caching#security-considerations
  text: A result that differs from user to user is not marked public, since any cache may share a public one.

- id: caching.scope-not-access-control
  level: must
  revisions: modern
  page: server/utilities/caching#security-considerations
  text: Each tool, prompt and resource has its own access control, and cacheScope is not relied on for that.
  unseen: What is allowed, and to whom, is a policy that the wire does not state.
