- id: client-progress.token-type
  level: must
  revisions: all
  page: basic/patterns/progress#progress-flow
  earlier:
    2025-11-25: basic/utilities/progress#progress-flow
  text: A progress token that the client puts in a request is a string or an integer.

- id: client-progress.token-unique
  level: must
  revisions: all
  page: basic/patterns/progress#progress-flow
  earlier:
    2025-11-25: basic/utilities/progress#progress-flow
  text: No two of the client's active requests have the same progress token.

- id: client-progress.notification-shape
  level: must
  revisions: legacy
  page: basic/utilities/progress#progress-flow
  text: A progress notification has a token and a numeric progress, with any total a number and any message a string.

- id: client-progress.increases
  level: must
  revisions: legacy
  page: basic/utilities/progress#progress-flow
  text: For one token, each progress value is greater than the one before.

- id: client-progress.message-readable
  level: should
  revisions: 2025-03-26..2025-11-25
  page: basic/utilities/progress#progress-flow
  text: A progress message tells a person something useful about the work.
  unseen: Usefulness is for a reader to judge.

- id: client-progress.fractions-accepted
  level: advice
  revisions: all
  page: basic/patterns/progress#progress-flow
  earlier:
    2025-11-25: basic/utilities/progress#progress-flow
  text: Fractional progress, and progress without a total, are accepted.

- id: client-progress.known-token
  level: must
  revisions: legacy
  page: basic/utilities/progress#behavior-requirements
  text: A progress notification has the token, with the same type and value, of a request that is still in progress.

- id: client-progress.task-token
  level: must
  revisions: 2025-11-25
  page: basic/utilities/progress#behavior-requirements
  text: Progress for a task uses the token of the request that created it, and stops when the task reaches a terminal status.

- id: client-progress.stops-after-completion
  level: must
  revisions: legacy
  page: basic/utilities/progress#implementation-notes
  text: No progress is sent after the request's response, except for a 2025-11-25 task that is still running.

- id: client-progress.tokens-tracked
  level: should
  revisions: all
  page: basic/patterns/progress#implementation-notes
  earlier:
    2025-11-25: basic/utilities/progress#implementation-notes
  text: Active progress tokens are tracked.
  unseen: It is internal to the implementation.

- id: client-progress.rate-limited
  level: should
  revisions: all
  page: basic/patterns/progress#implementation-notes
  earlier:
    2025-11-25: basic/utilities/progress#implementation-notes
  text: Progress notifications are rate limited.
  unseen: No rate is specified, so no observed rate is too high.
