- id: client-cancellation/shape
  title: notifications/cancelled has its shape
  level: must
  requirements: [client-cancellation.notification-shape]
  why: The server ignores it, and works on.
  fix: Send the id as `requestId`, and any `reason` as a string.
  faults: [client-cancels-with-null]
  reference: [client-talkative]

- id: client-cancellation/own-requests
  title: Only the client's own plain requests are cancelled
  level: must
  requirements:
    - client-cancellation.own-requests-only
    - client-cancellation.initialize-never
    - client-cancellation.tasks-use-cancel
  why: The server stops the wrong work, or none.
  fix: Name the request by its exact id, never cancel initialize, and use tasks/cancel for a task.
  faults: [client-cancels-unknown]
  reference: [client-talkative]

- id: client-cancellation/invalid-ignored
  title: A cancellation of an unknown or finished request does no harm
  level: must
  revisions: legacy
  requirements: [client-cancellation.race-handled, client-cancellation.invalid-ignored]
  why: Cancellations and answers cross on their way.
  fix: Ignore a cancellation whose request you do not have.
  faults: [client-chokes-on-cancellation]

- id: client-cancellation/on-timeout
  title: A call that the client gives up on is cancelled
  level: should
  revisions: 2025-03-26..
  requirements: [client-cancellation.timeout-cancels, client-http.cancel-explicitly, client-cancellation.stdio-notifies]
  why: The server works on for nobody.
  fix: Send notifications/cancelled when a request times out.
  faults: [client-never-cancels]
  reference: [client-talkative]
