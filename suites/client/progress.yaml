- id: client-progress/shape
  title: Progress tokens and reports have their shapes
  level: must
  requirements: [client-progress.token-type, client-progress.notification-shape]
  why: The other side cannot match them to a request.
  fix: Use a string or an integer as the token, and numbers for progress.
  faults: [client-token-is-object]

- id: client-progress/token-unique
  title: No two open requests share a progress token
  level: must
  requirements: [client-progress.token-unique]
  why: Progress is shown for the wrong request.
  fix: Use the request's id as its token.
  faults: [client-id-in-flight]

- id: client-progress/reports
  title: Progress is reported for open requests only, and increases
  level: must
  revisions: legacy
  requirements:
    - client-progress.known-token
    - client-progress.increases
    - client-progress.stops-after-completion
    - client-progress.task-token
  why: The server cannot use other reports.
  fix: Use the server's token, raise `progress` each time, and stop when you answer.
  faults: [client-progress-stands-still]
  reference: [client-talkative]
