- id: client-pagination.follows-cursor
  level: should
  revisions: all
  page: server/utilities/pagination#implementation-guidelines
  text: The client handles lists of one page and of several.

- id: client-pagination.stops-at-end
  level: should
  revisions: all
  page: server/utilities/pagination#implementation-guidelines
  text: A page without nextCursor is taken as the last.

- id: client-pagination.cursor-opaque
  level: must
  revisions: all
  page: server/utilities/pagination#implementation-guidelines
  text: A cursor is sent back exactly as received, never parsed or changed.

- id: client-pagination.empty-cursor
  level: must
  revisions: modern
  page: server/utilities/pagination#implementation-guidelines
  text: An empty string in nextCursor is a cursor like any other, not the end of the list.

- id: client-pagination.cursor-not-persisted
  level: must
  revisions: legacy
  page: server/utilities/pagination#implementation-guidelines
  text: A cursor from one session is not used in another.

- id: client-pagination.any-page-size
  level: must
  revisions: all
  page: server/utilities/pagination#pagination-model
  text: No page size is assumed, so a short or empty page with a cursor does not end the list.
