- id: pagination/cursor-string
  title: A nextCursor is a string
  level: must
  requirements: [pagination.cursor-string]
  why: Clients that validate the page throw it away, even over null.
  fix: Send a string, and leave nextCursor out on the last page.
  faults: [next-cursor-null, next-cursor-number]

- id: pagination/terminates
  title: Following nextCursor never leads back to an earlier page
  level: should
  requirements: [pagination.cursor-stable, pagination.terminates]
  why: A client that wants the whole list never finishes.
  fix: Make each cursor stand for the position after its page, and leave nextCursor out on the last.
  faults: [cursors-loop]

- id: pagination/cursor-stable
  title: A cursor that the server gave out works, and gives the same page again
  level: should
  requirements: [pagination.cursor-stable, pagination.cursor-continues]
  why: Clients send a cursor again when they retry, or when a cached page expires.
  fix: Put the position into the cursor, and keep no state for it.
  faults: [cursor-works-once, own-cursor-refused]

- id: pagination/invalid-cursor
  title: An invalid cursor gets error -32602
  level: should
  disruptive: true
  requirements: [pagination.invalid-cursor, pagination.invalid-cursor-survived]
  why: A client that gets some page instead takes it for the next one.
  fix: Answer with error -32602 if the cursor is not one of yours.
  faults: [bad-cursor-restarts, invalid-params-as-internal]

- id: pagination/cursor-not-ignored
  title: A list that has only one page refuses a cursor
  level: should
  once: true
  requirements: [pagination.invalid-cursor]
  why: A client that holds a stale cursor gets every entry a second time.
  fix: Answer with error -32602 if a cursor is given.
  faults: [bad-cursor-restarts]
  reference: [pagination-not-used]

- id: pagination/cursor-type
  title: A cursor that is not a string is refused as the caller's mistake
  level: should
  disruptive: true
  once: true
  requirements: [pagination.invalid-cursor, pagination.invalid-cursor-survived]
  why: Any other code tells the client that the server is at fault.
  fix: Check the type of cursor, and answer with error -32602.
  faults: [invalid-params-as-internal]
