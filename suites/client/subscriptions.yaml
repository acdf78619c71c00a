- id: client-subscriptions/request-shape
  title: subscriptions/listen has a filter
  level: must
  revisions: modern
  requirements: [client-subscriptions.request-shape]
  why: The server answers -32602.
  fix: Name the notifications that you want in `notifications`.
  faults: [client-listens-without-filter]
  reference: [client-talkative]
