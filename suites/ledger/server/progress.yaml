- id: progress.token-type
  level: must
  revisions: legacy
  page: basic/utilities/progress#progress-flow
  text: A progress token that the server puts in a request is a string or an integer.

- id: progress.token-unique
  level: must
  revisions: legacy
  page: basic/utilities/progress#progress-flow
  text: No two of the server's active requests have the same progress token.

- id: progress.notification-shape
  level: must
  revisions: all
  page: basic/patterns/progress#progress-flow
  earlier:
    2025-11-25: basic/utilities/progress#progress-flow
  text: A progress notification has a token and a numeric progress, with any total a number and any message a string.

- id: progress.increases
  level: must
  revisions: all
  page: basic/patterns/progress#progress-flow
  earlier:
    2025-11-25: basic/utilities/progress#progress-flow
  text: For one token, each progress value is greater than the one before.

- id: progress.within-total
  level: advice
  revisions: all
  page: basic/patterns/progress#progress-flow
  earlier:
    2025-11-25: basic/utilities/progress#progress-flow
  text: Progress does not exceed the total sent with it.

- id: progress.message-readable
  level: should
  revisions: 2025-03-26..
  page: basic/patterns/progress#progress-flow
  earlier:
    2025-11-25: basic/utilities/progress#progress-flow
  text: A progress message tells a person something useful about the work.
  unseen: Usefulness is for a reader to judge.

- id: progress.known-token
  level: must
  revisions: all
  page: basic/patterns/progress#behavior-requirements
  earlier:
    2025-11-25: basic/utilities/progress#behavior-requirements
  text: A progress notification has the token, with the same type and value, of a request that is still in progress.

- id: progress.task-token
  level: must
  revisions: 2025-11-25
  page: basic/utilities/progress#behavior-requirements
  text: Progress for a task uses the token of the request that created it, and stops when the task reaches a terminal status.

- id: progress.stops-after-completion
  level: must
  revisions: all
  page: basic/patterns/progress#implementation-notes
  earlier:
    2025-11-25: basic/utilities/progress#implementation-notes
  text: No progress is sent after the request's response, except for a 2025-11-25 task that is still running.

- id: progress.tokens-tracked
  level: should
  revisions: all
  page: basic/patterns/progress#implementation-notes
  earlier:
    2025-11-25: basic/utilities/progress#implementation-notes
  text: Active progress tokens are tracked.
  unseen: It is internal to the implementation.

- id: progress.rate-limited
  level: should
  revisions: all
  page: basic/patterns/progress#implementation-notes
  earlier:
    2025-11-25: basic/utilities/progress#implementation-notes
  text: Progress notifications are rate limited.
  unseen: No rate is specified, so no observed rate is too high.
