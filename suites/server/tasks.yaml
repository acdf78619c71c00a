- id: tasks/shape
  title: Tasks, and the messages about them, have their shape
  level: must
  revisions: 2025-11-25..
  needs: [tasks]
  provoked_by: [tasks/found-at-once]
  requirements: [tasks.task-shape, tasks.get-status, tasks.get-input-requests, tasks.failed-has-error, tasks.notification-shape, tasks.legacy-task-shape, tasks.legacy-notification-shape]
  why: Clients validate a task before they poll it, and give up on one that fails.
  fix: Send every required member of a task, with ISO 8601 times, and those that its status calls for.
  faults: [task-without-created-at, task-time-in-words, task-created-just-now]

- id: tasks/only-if-declared
  title: Only a request that declares the extension gets a task
  level: must
  revisions: modern
  needs: [tasks]
  provoked_by: [tasks/found-at-once]
  requirements: [tasks.declared-clients-only]
  why: Any other client reads the task as a broken tool result.
  fix: Look for the extension in each request's own capabilities.
  faults: [task-for-anyone]

- id: tasks/result-type
  title: A result that makes a task has the resultType `task`
  level: must
  revisions: modern
  needs: [tasks]
  provoked_by: [tasks/found-at-once]
  requirements: [tasks.result-type]
  why: It is all that tells a task from a tool's result.
  fix: Set `resultType` to `task`.
  faults: [task-typed-complete]

- id: tasks/found-at-once
  title: tasks/get finds a task as soon as it is made
  level: must
  revisions: 2025-11-25..
  needs: [tasks]
  requirements: [tasks.durable-on-creation, tasks.get-status, tasks.legacy-create-result]
  why: Clients take an unknown task to be lost, and do not ask again.
  fix: Store the task before answering the call.
  faults: [task-not-found-at-first]

- id: tasks/result
  title: A completed task has its tool's result
  level: must
  revisions: 2025-11-25..
  needs: [tasks]
  requirements: [tasks.get-result, tasks.legacy-result-final]
  why: Clients hand it on as if the call had returned it.
  fix: Keep the whole tool result, with `content` and any `structuredContent`.
  faults: [task-result-without-content]

- id: tasks/ids-unguessable
  title: Task ids are unique and hard to guess
  level: must
  revisions: 2025-11-25..
  needs: [tasks]
  requirements: [tasks.id-unguessable, tasks.legacy-id-unique, tasks.legacy-id-unguessable]
  why: Whoever guesses an id can read the task's result.
  fix: Make each id from at least 128 random bits.
  faults: [task-ids-short]

- id: tasks/end-is-final
  title: A task that has ended stays so
  level: advice
  revisions: modern
  needs: [tasks]
  requirements: [tasks.terminal-is-final]
  why: Clients stop polling at the first final status.
  fix: Never change the status of a task that is completed, failed or cancelled.
  faults: [task-comes-back-to-life]

- id: tasks/get-unknown
  title: tasks/get of an unknown task gets -32602
  level: must
  revisions: modern
  needs: [tasks]
  requirements: [tasks.get-unknown]
  why: Clients would retry a task that is gone.
  fix: Answer -32602.
  faults: [task-errors-internal]

- id: tasks/change-unknown
  title: tasks/update and tasks/cancel of an unknown task get -32602
  level: should
  revisions: modern
  needs: [tasks]
  requirements: [tasks.update-unknown, tasks.cancel-unknown]
  why: The client would believe that it had reached the task.
  fix: Answer -32602.
  faults: [task-errors-internal]

- id: tasks/stray-answers
  title: tasks/update ignores an answer that was not asked for
  level: should
  revisions: modern
  needs: [tasks]
  requirements: [tasks.update-stray-ignored]
  why: An answer can cross with the end of its question.
  fix: Take the keys that are open, and ignore the others.
  faults: [task-update-strict]

- id: tasks/cancel
  title: tasks/cancel of a running task is acknowledged
  level: must
  revisions: modern
  needs: [tasks]
  requirements: [tasks.cancel-acknowledged]
  why: Clients report an error to the user who cancelled.
  fix: Answer with an empty result, even if the work cannot be stopped.
  faults: [task-cancel-refused]

- id: tasks/acknowledgment-empty
  title: tasks/update and tasks/cancel get an empty result
  level: must
  revisions: modern
  needs: [tasks]
  provoked_by: [tasks/found-at-once]
  requirements: [tasks.update-acknowledged, tasks.cancel-acknowledged]
  why: They take effect later, so any status in them would mislead.
  fix: Return only `resultType`.
  faults: [task-update-echoes]

- id: tasks/extension-needed
  title: Task methods without the extension get -32021
  level: must
  revisions: modern
  needs: [tasks]
  requirements: [tasks.methods-need-extension, tasks.listen-needs-extension]
  why: Each modern request stands alone, whatever an earlier one declared.
  fix: Check the request's capabilities on tasks/get, tasks/update, tasks/cancel and on listening for tasks.
  faults: [task-methods-for-anyone]

- id: tasks/required-refused
  title: A call that needs a task, from a client without the extension, gets -32021
  level: must
  revisions: modern
  needs: [tasks]
  requirements: [tasks.extension-required-error]
  why: The error tells the client what to declare.
  fix: Answer -32021, and name the extension in `data.requiredCapabilities`.
  faults: [task-required-wrong-code]

- id: tasks/input-before-task
  title: Rounds of input are over before a task is made
  level: should
  revisions: modern
  needs: [tasks]
  provoked_by: [tasks/found-at-once]
  requirements: [tasks.input-before-task]
  why: A client cannot both retry the call and poll the task.
  fix: Send `requestState` only with `input_required`.
  faults: [task-with-request-state]

- id: tasks/input-keys-stable
  title: An input key stands for one request in the life of a task
  level: must
  revisions: modern
  needs: [tasks]
  provoked_by: [tasks/found-at-once]
  requirements: [tasks.input-keys-unique]
  why: Clients show each key to the user once.
  fix: Use a new key for each question.
  faults: [task-question-changes]

- id: tasks/tool-error-completes
  title: A tool's own error makes its task `completed`
  level: must
  revisions: modern
  needs: [tasks]
  provoked_by: [tasks/found-at-once]
  requirements: [tasks.tool-error-completes]
  why: '`failed` stands for a JSON-RPC error, so the model would never see the tool''s message.'
  fix: Complete the task, with `isError` in its result.
  faults: [task-tool-error-fails]

- id: tasks/failure-explained
  title: A failed task has a statusMessage
  level: should
  revisions: 2025-11-25..
  needs: [tasks]
  provoked_by: [tasks/found-at-once]
  requirements: [tasks.failed-has-message, tasks.legacy-failed-has-message]
  why: It is what clients show to the user.
  fix: Say in `statusMessage` what went wrong.
  faults: [task-failure-unexplained]

- id: tasks/name-header
  title: An Mcp-Name that is not the task's id is refused
  level: advice
  revisions: modern
  transports: [http]
  needs: [tasks]
  requirements: [tasks.name-header]
  why: Load balancers route task requests by that header.
  fix: Compare Mcp-Name with `taskId`, and answer 400 with -32020 if they differ.
  faults: [task-name-header-ignored]

- id: tasks/legacy-declared
  title: A server that makes tasks declares that
  level: must
  revisions: 2025-11-25
  needs: [tasks]
  provoked_by: [tasks/found-at-once]
  requirements: [tasks.legacy-capability-declared]
  why: Clients may not ask for a task otherwise.
  fix: Declare `tasks.requests.tools.call`.
  faults: [task-capability-missing]

- id: tasks/legacy-client-declared
  title: The server asks for a task only where the client declared it
  level: should
  revisions: 2025-11-25
  requirements: [tasks.legacy-peer-declared]
  why: The client would answer with a plain result.
  fix: Check the client's `tasks.requests` before adding `task` to a request.
  faults: [task-asked-of-client]

- id: tasks/legacy-created
  title: A task request for a tool that supports tasks gets a task
  level: must
  revisions: 2025-11-25
  needs: [tasks]
  requirements: [tasks.legacy-create-result, tasks.legacy-create-promptly]
  why: The client is waiting for a task to poll.
  fix: Answer at once with the task under `task`.
  faults: [task-parameter-dropped]

- id: tasks/legacy-starts-working
  title: A new task is `working`
  level: must
  revisions: 2025-11-25
  needs: [tasks]
  provoked_by: [tasks/found-at-once]
  requirements: [tasks.legacy-starts-working]
  why: Clients go by the order of statuses.
  fix: Answer with `working`, even if the work is already done.
  faults: [task-starts-completed]

- id: tasks/legacy-end-is-final
  title: A task that has ended stays so
  level: must
  revisions: 2025-11-25
  needs: [tasks]
  requirements: [tasks.legacy-terminal-is-final]
  why: Clients stop polling at the first final status.
  fix: Never change the status of a task that is completed, failed or cancelled.
  faults: [task-comes-back-to-life, task-cancelled-completes]

- id: tasks/legacy-result-waits
  title: tasks/result waits until the task has ended
  level: must
  revisions: 2025-11-25
  needs: [tasks]
  requirements: [tasks.legacy-result-blocks]
  why: Clients take its answer as the final one.
  fix: Hold the response until the task is completed, failed or cancelled.
  faults: [task-result-early]

- id: tasks/legacy-related-task
  title: The result of tasks/result names its task
  level: must
  revisions: 2025-11-25
  needs: [tasks]
  provoked_by: [tasks/found-at-once]
  requirements: [tasks.legacy-related-task]
  why: Nothing else in it says which task it belongs to.
  fix: Put `io.modelcontextprotocol/related-task` into its `_meta`.
  faults: [task-result-unnamed]

- id: tasks/legacy-related-task-omitted
  title: Messages that hold a task leave related-task out
  level: should
  revisions: 2025-11-25
  needs: [tasks]
  provoked_by: [tasks/found-at-once]
  requirements: [tasks.legacy-related-task-omitted]
  why: Two ids in one message could disagree.
  fix: Leave it out of tasks/get, tasks/list, tasks/cancel and status notifications.
  faults: [task-get-names-task]

- id: tasks/legacy-id-decides
  title: The taskId parameter picks the task, whatever related-task says
  level: must
  revisions: 2025-11-25
  needs: [tasks]
  requirements: [tasks.legacy-task-id-decides]
  why: A request made while working on one task could not ask about another.
  fix: Ignore related-task on task methods.
  faults: [task-meta-decides]

- id: tasks/legacy-required
  title: A plain call of a tool that requires a task is refused
  level: must
  revisions: 2025-11-25
  needs: [tasks]
  requirements: [tasks.legacy-required-tool]
  why: The error tells the client to ask for a task.
  fix: Answer -32601.
  faults: [task-required-wrong-code]

- id: tasks/legacy-forbidden
  title: A task request for a tool without task support gets -32601
  level: should
  revisions: 2025-11-25
  needs: [tasks]
  requirements: [tasks.legacy-forbidden-tool]
  why: The client is waiting for a task, and cannot read anything else.
  fix: Answer -32601.
  faults: [task-parameter-dropped]

- id: tasks/legacy-undeclared-ignored
  title: A `task` parameter is ignored where tasks are not declared
  level: must
  revisions: 2025-11-25
  requirements: [tasks.legacy-undeclared-ignored]
  why: A client may add it to every request.
  fix: Serve the request as if the parameter were absent.
  faults: [task-parameter-refused]

- id: tasks/legacy-unknown
  title: An unknown task gets -32602
  level: must
  revisions: 2025-11-25
  needs: [tasks]
  requirements: [tasks.legacy-unknown-task]
  why: Clients would retry a task that is gone.
  fix: Answer -32602 to tasks/get, tasks/result and tasks/cancel.
  faults: [task-errors-internal]

- id: tasks/legacy-cancel
  title: A task is `cancelled` by the time tasks/cancel is answered
  level: must
  revisions: 2025-11-25
  needs: [tasks]
  requirements: [tasks.legacy-cancel-status]
  why: Clients take the answer as the task's end.
  fix: Change the status first, then answer with the task.
  faults: [task-cancel-later]

- id: tasks/legacy-cancel-ended
  title: Cancelling a task that has ended gets -32602
  level: must
  revisions: 2025-11-25
  needs: [tasks]
  requirements: [tasks.legacy-cancel-terminal]
  why: The client would believe that the work was undone.
  fix: Answer -32602.
  faults: [task-errors-internal, task-cancelled-twice]

- id: tasks/legacy-list
  title: tasks/list reaches every task, and refuses a made-up cursor
  level: must
  revisions: 2025-11-25
  needs: [tasks]
  requirements: [tasks.legacy-list-complete, tasks.legacy-invalid-cursor]
  why: It is how a client finds its tasks again.
  fix: List every task that tasks/get finds, and answer -32602 to an unknown cursor.
  faults: [task-list-empty, task-errors-internal, task-list-without-cancelled]

- id: tasks/legacy-ttl-capped
  title: A huge ttl is cut down
  level: should
  revisions: 2025-11-25
  needs: [tasks]
  requirements: [tasks.legacy-ttl-capped]
  why: Any client could fill the server's store for good.
  fix: Grant no more than a maximum, and say so in the task's `ttl`.
  faults: [task-ttl-unbounded]

- id: tasks/legacy-get-not-streamed
  title: tasks/get is answered with JSON
  level: advice
  revisions: 2025-11-25
  transports: [http]
  needs: [tasks]
  provoked_by: [tasks/found-at-once]
  requirements: [tasks.legacy-get-not-streamed]
  why: A client that polls has no use for a stream; the specification asks for this where it is possible.
  fix: Answer tasks/get as application/json.
  faults: [task-get-streamed]

- id: tasks/legacy-list-needs-identity
  title: A server without sessions offers tasks.list only if callers log in
  level: advice
  revisions: 2025-11-25
  transports: [http]
  needs: [tasks]
  requirements: [tasks.legacy-list-needs-identity]
  why: If nothing tells callers apart, each sees everyone's tasks.
  fix: Leave `tasks.list` out, unless tasks are bound to an authorization context.
  faults: [task-list-without-sessions]
