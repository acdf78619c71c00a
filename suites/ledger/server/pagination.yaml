- id: pagination.cursor-string
  level: must
  revisions: all
  page: server/utilities/pagination#response-format
  text: A nextCursor, if present, is a string.

- id: pagination.terminates
  level: advice
  revisions: all
  page: server/utilities/pagination#response-format
  text: Following nextCursor reaches a last page, without going round in a loop.

- id: pagination.cursor-continues
  level: advice
  revisions: all
  page: server/utilities/pagination#request-format
  text: A cursor that the server issued is accepted and yields the items after it, with none repeated while the list is unchanged.

- id: pagination.cursor-stable
  level: should
  revisions: all
  page: server/utilities/pagination#implementation-guidelines
  text: Cursors are stable, so while the list is unchanged each marks the position after its page, and gives the same next page.

- id: pagination.invalid-cursor-survived
  level: should
  revisions: all
  page: server/utilities/pagination#implementation-guidelines
  text: An invalid cursor does not crash or hang the server.

- id: pagination.invalid-cursor
  level: should
  revisions: all
  page: server/utilities/pagination#error-handling
  text: An invalid cursor gets error -32602.
