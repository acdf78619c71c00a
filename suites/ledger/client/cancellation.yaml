- id: client-cancellation.cancels-abandoned
  level: should
  revisions: modern
  page: basic/patterns/cancellation
  text: The client signals cancellation for a request that it no longer wants.

- id: client-cancellation.notification-shape
  level: must
  revisions: all
  page: basic/patterns/cancellation#cancellation-flow
  earlier:
    2025-11-25: basic/utilities/cancellation#cancellation-flow
  text: A notifications/cancelled has a requestId that is a string or an integer, and any reason is a string.

- id: client-cancellation.own-requests-only
  level: must
  revisions: all
  page: basic/patterns/cancellation#behavior-requirements
  earlier:
    2025-11-25: basic/utilities/cancellation#behavior-requirements
  text: The client cancels only requests that it sent and believes to be in progress.

- id: client-cancellation.initialize-never
  level: must
  revisions: legacy
  page: basic/utilities/cancellation#behavior-requirements
  text: The initialize request is never cancelled.

- id: client-cancellation.tasks-use-cancel
  level: must
  revisions: 2025-11-25
  page: basic/utilities/cancellation#behavior-requirements
  text: A task is cancelled with tasks/cancel, not with notifications/cancelled.

- id: client-cancellation.stops-work
  level: should
  revisions: legacy
  page: basic/utilities/cancellation#behavior-requirements
  text: A cancelled request is stopped and gets no response, unless it has finished or cannot be cancelled.

- id: client-cancellation.frees-resources
  level: should
  revisions: all
  page: basic/patterns/cancellation#behavior-requirements
  earlier:
    2025-11-25: basic/utilities/cancellation#behavior-requirements
  text: What a cancelled request held is released.
  unseen: It is internal to the implementation.

- id: client-cancellation.late-response-ignored
  level: should
  revisions: all
  page: basic/patterns/cancellation#behavior-requirements
  earlier:
    2025-11-25: basic/utilities/cancellation#behavior-requirements
  text: A response that arrives for a request which the client cancelled is ignored.

- id: client-cancellation.stdio-notifies
  level: must
  revisions: modern
  page: basic/transports/stdio#cancellation
  text: On stdio, a request is cancelled by sending notifications/cancelled with its id.

- id: client-cancellation.http-closes-stream
  level: advice
  revisions: modern
  page: basic/patterns/cancellation#transport-specific-cancellation
  text: Over HTTP, a request is cancelled by closing its response stream.

- id: client-cancellation.race-handled
  level: must
  revisions: all
  page: basic/patterns/cancellation#timing-considerations
  earlier:
    2025-11-25: basic/utilities/cancellation#timing-considerations
  text: A cancellation and a response that cross on the way do no harm.

- id: client-cancellation.invalid-ignored
  level: should
  revisions: all
  page: basic/patterns/cancellation#error-handling
  earlier:
    2025-11-25: basic/utilities/cancellation#error-handling
  text: A cancellation that is malformed, or names an unknown or finished request, is ignored.

- id: client-cancellation.reason-logged
  level: should
  revisions: all
  page: basic/patterns/cancellation#implementation-notes
  earlier:
    2025-11-25: basic/utilities/cancellation#implementation-notes
  text: The reasons for cancellations are logged.
  unseen: Local logs do not cross the wire.

- id: client-cancellation.shown
  level: should
  revisions: all
  page: basic/patterns/cancellation#implementation-notes
  earlier:
    2025-11-25: basic/utilities/cancellation#implementation-notes
  text: The user can see that cancellation was requested.
  unseen: It concerns the user interface.

- id: client-cancellation.timeout
  level: should
  revisions: all
  page: basic/patterns/cancellation#timeouts
  earlier:
    2025-11-25: basic/lifecycle#timeouts
    2024-11-05: basic/lifecycle#error-handling
  text: Every request that the client sends has a timeout.

- id: client-cancellation.timeout-cancels
  level: should
  revisions: 2025-03-26..
  page: basic/patterns/cancellation#timeouts
  earlier:
    2025-11-25: basic/lifecycle#timeouts
  text: A request that times out is cancelled in the way that its revision and transport provide.

- id: client-cancellation.timeout-maximum
  level: should
  revisions: 2025-03-26..
  page: basic/patterns/cancellation#timeouts
  earlier:
    2025-11-25: basic/lifecycle#timeouts
  text: A request has a maximum timeout that progress notifications do not extend.

- id: client-cancellation.timeout-configurable
  level: should
  revisions: 2025-03-26..
  page: basic/patterns/cancellation#timeouts
  earlier:
    2025-11-25: basic/lifecycle#timeouts
  text: An SDK lets the timeout be set for each request.
  unseen: It concerns configuration, which does not cross the wire.
