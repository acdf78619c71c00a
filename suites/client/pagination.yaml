- id: client-pagination/follows-cursor
  title: A list of tools is read to its end, and no further
  level: should
  requirements: [client-pagination.follows-cursor, client-pagination.stops-at-end, client-caching.key]
  why: Tools on later pages are never offered.
  fix: Ask again with `nextCursor` until there is none.
  faults: [client-first-page-only]

- id: client-pagination/empty-page
  title: An empty page with a cursor does not end the list
  level: must
  requirements: [client-pagination.any-page-size]
  why: Servers filter pages after they have cut them.
  fix: Go by `nextCursor` alone.
  faults: [client-stops-at-empty-page]

- id: client-pagination/empty-cursor
  title: An empty string is a cursor like any other
  level: must
  revisions: modern
  requirements: [client-pagination.empty-cursor]
  why: The rest of the list is lost.
  fix: Test whether `nextCursor` is present, not whether it is true.
  faults: [client-stops-at-empty-cursor]

- id: client-pagination/cursor-opaque
  title: A cursor goes back exactly as it came
  level: must
  provoked_by: [client-pagination/follows-cursor]
  requirements:
    - client-pagination.cursor-opaque
    - client-pagination.cursor-not-persisted
    - client-tasks.legacy-cursor-opaque
  why: The server refuses it, or serves another page.
  fix: Keep the cursor as an opaque string, for this session only.
  faults: [client-trims-cursor]
