- id: cancellation.subscription-teardown
  level: must
  revisions: modern
  page: basic/patterns/cancellation
  text: A server that tears down a subscription sends notifications/cancelled with the listen request's id; the schema asks this on stdio only.

- id: cancellation.only-for-subscriptions
  level: must
  revisions: modern
  page: basic/patterns/cancellation
  text: The server sends notifications/cancelled only to end a subscriptions/listen request.

- id: cancellation.notification-shape
  level: must
  revisions: all
  page: basic/patterns/cancellation#cancellation-flow
  earlier:
    2025-11-25: basic/utilities/cancellation#cancellation-flow
  text: A notifications/cancelled has a requestId that is a string or an integer, and any reason is a string.

- id: cancellation.own-requests-only
  level: must
  revisions: legacy
  page: basic/utilities/cancellation#behavior-requirements
  text: The server cancels only requests that it sent and believes to be in progress.

- id: cancellation.tasks-use-cancel
  level: must
  revisions: 2025-11-25
  page: basic/utilities/cancellation#behavior-requirements
  text: A task is cancelled with tasks/cancel, not with notifications/cancelled.

- id: cancellation.stops-work
  level: should
  revisions: all
  page: basic/patterns/cancellation#behavior-requirements
  earlier:
    2025-11-25: basic/utilities/cancellation#behavior-requirements
  text: A cancelled request is stopped and gets no response, unless it has finished or cannot be cancelled.

- id: cancellation.frees-resources
  level: should
  revisions: all
  page: basic/patterns/cancellation#behavior-requirements
  earlier:
    2025-11-25: basic/utilities/cancellation#behavior-requirements
  text: What a cancelled request held is released.
  unseen: It is internal to the implementation.

- id: cancellation.late-response-ignored
  level: should
  revisions: legacy
  page: basic/utilities/cancellation#behavior-requirements
  text: A response that arrives for a request which the server cancelled is ignored.
  unseen: A client cannot make the server cancel a request, and what the server does with a response is internal.

- id: cancellation.disconnect-cancels
  level: must
  revisions: modern
  page: basic/transports/streamable-http#cancellation
  text: Over HTTP, the closing of a request's response stream cancels that request, and nothing more is sent for it.
  unseen: Once the stream is closed, nothing about the request reaches the client.

- id: cancellation.silent-after-cancel
  level: must
  revisions: modern
  page: basic/transports/stdio#cancellation
  text: On stdio, nothing more is sent for a request once its cancellation has taken effect.

- id: cancellation.race-handled
  level: must
  revisions: all
  page: basic/patterns/cancellation#timing-considerations
  earlier:
    2025-11-25: basic/utilities/cancellation#timing-considerations
  text: A cancellation and a response that cross on the way do no harm.

- id: cancellation.invalid-ignored
  level: should
  revisions: all
  page: basic/patterns/cancellation#error-handling
  earlier:
    2025-11-25: basic/utilities/cancellation#error-handling
  text: A cancellation that is malformed, or names an unknown or finished request, is ignored.

- id: cancellation.reason-logged
  level: should
  revisions: all
  page: basic/patterns/cancellation#implementation-notes
  earlier:
    2025-11-25: basic/utilities/cancellation#implementation-notes
  text: The reasons for cancellations are logged.
  unseen: Local logs do not cross the wire.

- id: cancellation.timeout
  level: should
  revisions: legacy
  page: basic/lifecycle#timeouts
  earlier:
    2024-11-05: basic/lifecycle#error-handling
  text: Every request that the server sends has a timeout.
  unseen: No duration is specified, and a wait for a person may rightly be long.

- id: cancellation.timeout-cancels
  level: should
  revisions: 2025-03-26..2025-11-25
  page: basic/lifecycle#timeouts
  text: A request that times out is cancelled with notifications/cancelled.
  unseen: No duration is specified, so a client cannot tell that a request has timed out.

- id: cancellation.timeout-maximum
  level: should
  revisions: 2025-03-26..2025-11-25
  page: basic/lifecycle#timeouts
  text: A request has a maximum timeout that progress notifications do not extend.
  unseen: No duration is specified, and a wait for a person may rightly be long.

- id: cancellation.timeout-configurable
  level: should
  revisions: 2025-03-26..2025-11-25
  page: basic/lifecycle#timeouts
  text: An SDK lets the timeout be set for each request.
  unseen: It concerns configuration, which does not cross the wire.
