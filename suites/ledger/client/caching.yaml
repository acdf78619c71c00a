- id: client-caching.key
  level: must
  revisions: modern
  page: server/utilities/caching#cache-key
  text: A cached result is reused only for the same method and the same parameters.

- id: client-caching.retry-not-cached
  level: must
  revisions: modern
  page: server/utilities/caching#cache-key
  text: The result of a request that carried inputResponses or requestState is not cached.
  unseen: An answer from the cache sends nothing, and looks the same as an application that did not ask again.

- id: client-caching.zero-is-stale
  level: should
  revisions: modern
  page: server/utilities/caching#time-to-live-ttl-field
  text: A result whose ttlMs is zero is stale at once.

- id: client-caching.bad-ttl-is-zero
  level: should
  revisions: modern
  page: server/utilities/caching#time-to-live-ttl-field
  text: A missing or negative ttlMs is treated as zero.

- id: client-caching.fresh-within-ttl
  level: should
  revisions: modern
  page: server/utilities/caching#time-to-live-ttl-field
  text: A result counts as fresh for ttlMs after it arrives, though the client may fetch again if it suspects a change.

- id: client-caching.refetch-when-stale
  level: should
  revisions: modern
  page: server/utilities/caching#freshness-calculation
  text: A stale result is fetched again when it is next needed.

- id: client-caching.no-polling
  level: should
  revisions: modern
  page: server/utilities/caching#freshness-calculation
  text: The expiry of a ttlMs does not by itself trigger a fetch.

- id: client-caching.polling-jitter
  level: must
  revisions: modern
  page: server/utilities/caching#freshness-calculation
  text: A client that polls anyway uses jitter and backoff.

- id: client-caching.private-not-shared
  level: must
  revisions: modern
  page: server/utilities/caching#cache-scope-field
  text: A private result is not reused under other credentials.
  unseen: An answer from the cache sends nothing, and looks the same as an application that did not ask again.

- id: client-caching.notification-invalidates
  level: advice
  revisions: modern
  page: server/utilities/caching#interaction-with-notifications
  text: A change notification makes the matching cached result stale at once.

- id: client-caching.page-refetched
  level: should
  revisions: modern
  page: server/utilities/caching#interaction-with-pagination
  text: An expired page is fetched again by its cursor, or the list from its start if a consistent view is needed.

- id: client-caching.invalid-cursor-restarts
  level: should
  revisions: modern
  page: server/utilities/caching#interaction-with-pagination
  text: When a cursor stops being valid, the client drops the cached pages and lists from the start.
