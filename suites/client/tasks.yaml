- id: client-tasks/request-shape
  title: Requests and notifications about tasks have their shapes
  level: must
  revisions: 2025-11-25..
  provoked_by: [client-tasks/followed]
  requirements: [client-tasks.request-shape, client-tasks.legacy-notification-shape]
  why: The other side cannot find the task.
  fix: Name the task in `taskId`.
  faults: [client-task-id-misnamed]

- id: client-tasks/followed
  title: A client that declares tasks follows one to its result
  level: must
  revisions: modern
  requirements: [client-tasks.either-result, client-tasks.polls-to-end]
  why: The server may turn any call into a task.
  fix: Poll tasks/get until the task has ended, or do not declare the extension.
  faults: [client-abandons-tasks, client-polls-failed-tasks]

- id: client-tasks/poll-interval
  title: A task is polled no faster than it asks
  level: should
  revisions: 2025-11-25..
  requirements: [client-tasks.poll-interval, client-tasks.legacy-poll-interval]
  why: Servers limit clients that poll too often.
  fix: Wait for the interval that the last answer gave.
  faults: [client-polls-at-once]

- id: client-tasks/input
  title: A task's request for input is answered once
  level: should
  revisions: modern
  requirements: [client-tasks.answers-input, client-tasks.answers-once]
  why: The task waits until it expires, or the user is asked twice.
  fix: Send tasks/update, and remember the keys that you have answered.
  faults: [client-ignores-task-input]

- id: client-tasks/cancel-by-request
  title: No task is cancelled with a notification
  level: must
  revisions: modern
  requirements: [client-tasks.cancel-by-request]
  why: The task runs on.
  fix: Send tasks/cancel.
  faults: [client-cancels-task-by-notice]

- id: client-tasks/tools-only
  title: A task in answer to another request than tools/call is invalid
  level: must
  revisions: modern
  requirements: [client-tasks.unsupported-method]
  why: Only tool calls can become tasks.
  fix: Fail the request.
  faults: [client-takes-task-for-list]

- id: client-tasks/as-the-tool-says
  title: A tool is called as a task only as its server and its taskSupport say
  level: must
  revisions: 2025-11-25
  provoked_by: [client-tasks/legacy-followed]
  requirements: [client-tasks.legacy-tool-allows, client-tasks.legacy-tool-requires, client-tasks.legacy-peer-declared]
  why: The server refuses the call.
  fix: Look at `tasks.requests.tools.call` and at the tool's `execution.taskSupport`.
  faults: [client-always-asks-for-task]

- id: client-tasks/legacy-followed
  title: A task is followed without status notifications
  level: must
  revisions: 2025-11-25
  requirements: [client-tasks.legacy-notification-optional, client-tasks.legacy-polls-to-end]
  why: Servers need not send any.
  fix: Poll tasks/get, or wait on tasks/result.
  faults: [client-abandons-tasks]

- id: client-tasks/undeclared-ignored
  title: Without task support, a request with `task` is served as usual
  level: must
  revisions: 2025-11-25
  requirements: [client-tasks.legacy-undeclared-ignored, client-tasks.legacy-capability-declared]
  why: The parameter is only an offer.
  fix: Ignore `task` unless you have declared tasks for the request.
  faults: [client-refuses-task-param]

- id: client-tasks/related-task
  title: Answers that belong to a task name it in _meta
  level: must
  revisions: 2025-11-25
  requirements: [client-tasks.legacy-related-task]
  why: The server cannot tell which task they are for.
  fix: Add io.modelcontextprotocol/related-task with the task's id.
  faults: [client-result-names-no-task]
  reference: [client-runs-tasks]

- id: client-tasks/receiver-creates
  title: A request for a task gets a new task that is working
  level: must
  revisions: 2025-11-25
  requirements: [client-tasks.legacy-create-result, client-tasks.legacy-starts-working, client-tasks.legacy-id-unique]
  why: The server polls for a result that it takes to be pending.
  fix: Answer at once with a task that has a fresh id and the status `working`.
  faults: [client-task-born-finished, client-task-ids-repeat]
  reference: [client-runs-tasks]

- id: client-tasks/receiver-states
  title: The client's tasks are reported in full, and end once
  level: must
  revisions: 2025-11-25
  requirements:
    - client-tasks.legacy-task-shape
    - client-tasks.legacy-terminal-is-final
    - client-tasks.legacy-cancel-status
    - client-tasks.legacy-task-id-decides
    - client-tasks.legacy-result-final
    - client-tasks.legacy-result-blocks
  why: The server acts on the status that it sees.
  fix: Keep a final status for good, and answer tasks/result only once the task has one.
  faults: [client-task-revives, client-task-without-ttl]
  reference: [client-runs-tasks]

- id: client-tasks/receiver-errors
  title: Unknown tasks, finished tasks and invalid cursors get error -32602
  level: must
  revisions: 2025-11-25
  requirements:
    - client-tasks.legacy-unknown-task
    - client-tasks.legacy-cancel-terminal
    - client-tasks.legacy-invalid-cursor
  why: The server cannot tell its own mistake from a failure.
  fix: Answer these with -32602.
  faults: [client-unknown-task-wrong-code]
  reference: [client-runs-tasks]

- id: client-tasks/receiver-lists
  title: tasks/list reaches every task
  level: must
  revisions: 2025-11-25
  requirements: [client-tasks.legacy-list-complete]
  why: The server loses track of its work.
  fix: List each task that tasks/get would give.
  faults: [client-lists-no-tasks]
  reference: [client-runs-tasks]

- id: client-tasks/related-task-omitted
  title: Messages that name their task have no related task in _meta
  level: should
  revisions: 2025-11-25
  provoked_by: [client-tasks/legacy-followed]
  requirements: [client-tasks.legacy-related-task-omitted]
  why: The two ids could disagree.
  fix: Leave it out of tasks/get, tasks/list, tasks/cancel, their results and status notifications.
  faults: [client-names-task-twice]

- id: client-tasks/failure-explained
  title: A failed task has a statusMessage
  level: should
  revisions: 2025-11-25
  requirements: [client-tasks.legacy-failed-has-message]
  why: The server cannot tell its user what went wrong.
  fix: Put the cause into `statusMessage`.
  faults: [client-task-fails-silently]
  reference: [client-runs-tasks]

- id: client-tasks/legacy-input
  title: A task that needs input is met with tasks/result
  level: should
  revisions: 2025-11-25
  requirements: [client-tasks.legacy-result-on-input]
  why: The task's questions come on that request, so it waits for ever.
  fix: Stop polling at `input_required`, and send tasks/result.
  faults: [client-polls-through-input]
