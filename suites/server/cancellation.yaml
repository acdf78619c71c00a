- id: cancellation/shape
  title: A server's cancellation is well formed
  level: must
  requirements: [cancellation.notification-shape]
  why: Clients drop one that they cannot parse.
  fix: Send the requestId, and any reason as a string.
  faults: [cancel-reason-number]
  reference: [cancellation-of-roots]

- id: cancellation/own-requests-only
  title: The server cancels only its own requests, and no task that way
  level: must
  revisions: legacy
  requirements: [cancellation.own-requests-only, cancellation.tasks-use-cancel]
  why: Each side has its own ids, so the client may stop the wrong work.
  fix: To give up on a client's request, answer it with an error.
  faults: [cancels-client-request]
  reference: [cancellation-of-roots]

- id: cancellation/only-for-subscriptions
  title: The server cancels nothing but subscriptions
  level: must
  revisions: modern
  provoked_by: [subscriptions/acknowledged-first]
  requirements: [cancellation.only-for-subscriptions]
  why: The client would wait for a response that never comes.
  fix: To give up on a request, answer it with an error.
  faults: [cancels-client-request]
  reference: [subscriptions-brief]

- id: cancellation/no-response
  title: A request that is stopped by a cancellation gets no response
  level: should
  revisions: legacy
  transports: [stdio, http, sse]
  provoked_by: [cancellation/any-id]
  requirements: [cancellation.stops-work]
  why: The client has forgotten the id, and reports the response as an error.
  fix: Drop the response of a request that was cancelled.
  faults: [cancel-answered]

- id: cancellation/silent-after-cancel
  title: On stdio, a request that is stopped by a cancellation gets no response
  level: must
  revisions: modern
  transports: [stdio]
  provoked_by: [cancellation/any-id]
  requirements: [cancellation.silent-after-cancel]
  why: The client has forgotten the id, and reports the response as an error.
  fix: Drop the response of a request that was cancelled.
  faults: [cancel-answered]

- id: cancellation/progress-stops
  title: On stdio, a request that is stopped by a cancellation reports no more progress
  level: must
  revisions: modern
  transports: [stdio]
  disruptive: true
  requirements: [cancellation.silent-after-cancel]
  why: The client has forgotten the token, and the work still goes on.
  fix: Stop the handler, or drop all that it sends after the cancellation.
  faults: [cancel-only-mutes]

- id: cancellation/invalid-ignored
  title: A cancellation of nothing is ignored
  level: should
  transports: [stdio, http, sse]
  disruptive: true
  requirements: [cancellation.invalid-ignored]
  why: Cancellations often arrive after the response.
  fix: Ignore a cancellation that is malformed or names no running request.
  faults: [cancel-malformed-answered]

- id: cancellation/race
  title: The server goes on serving after a cancellation
  level: must
  transports: [stdio, http, sse]
  disruptive: true
  requirements: [cancellation.race-handled]
  why: Users cancel, and clients time out, at any moment.
  fix: Keep a cancellation from spreading beyond the request's own handler.
  faults: [cancel-crashes]

- id: cancellation/honored
  title: A cancelled call is stopped
  level: advice
  transports: [stdio, sse]
  once: true
  disruptive: true
  requirements: [cancellation.stops-work]
  why: Work that nobody waits for still costs time and money.
  fix: Pass the cancellation on to the handler, and send no response.
  faults: [cancellation-ignored]

- id: cancellation/any-id
  title: A call can be cancelled whatever its id, 0 included
  level: should
  transports: [stdio, http, sse]
  disruptive: true
  requirements: [cancellation.stops-work]
  why: Clients count their ids from 0, or use strings.
  fix: Test for the requestId's presence, not for its truth or type.
  faults: [cancel-zero-ignored]
