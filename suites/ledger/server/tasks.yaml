- id: tasks.declared-clients-only
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#capability-negotiation
  text: A task is returned only to a request that itself declares the tasks extension.

- id: tasks.extension-required-error
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#capability-negotiation
  text: A request that can be served only as a task, from a client that does not declare the extension, gets error -32021 naming it.

- id: tasks.extension-declared
  level: advice
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#capability-negotiation
  text: A server that returns tasks declares the extension in its capabilities.

- id: tasks.supported-methods
  level: advice
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#supported-methods
  text: Only tools/call is answered with a task.

- id: tasks.future-methods
  level: should
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#supported-methods
  text: The design leaves room for tasks on other methods.
  unseen: It is internal to the implementation.

- id: tasks.result-type
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#polymorphic-results
  text: The resultType is task on a result that creates a task, and on no other.

- id: tasks.task-shape
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#tasks
  text: A task has a taskId, a known status, ISO 8601 createdAt and lastUpdatedAt, and a ttlMs that may be null, at the top level of the result.

- id: tasks.terminal-is-final
  level: advice
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-status
  text: A task that is completed, failed or cancelled keeps that status.

- id: tasks.durable-on-creation
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-creation
  text: A tasks/get finds a task as soon as its creation has been answered.

- id: tasks.input-before-task
  level: should
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-creation
  text: Multi round-trip exchanges are finished before the task is created, so the result that creates it asks for no input.

- id: tasks.get-status
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-polling
  text: A tasks/get returns the task with its current status and the resultType complete.

- id: tasks.get-input-requests
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-polling
  text: A task in input_required has all its outstanding requests in inputRequests.

- id: tasks.get-result
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-polling
  text: A completed task has, in result, what the original request would have returned.

- id: tasks.input-keys-unique
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-update-requests
  text: Over a task's life, a key in inputRequests stands for one request only and is not used again once answered.

- id: tasks.update-acknowledged
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-update-requests
  text: A successful tasks/update gets an empty result with the resultType complete.

- id: tasks.update-stray-ignored
  level: should
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-update-requests
  text: Answers under keys that are not outstanding are ignored.

- id: tasks.cancel-acknowledged
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-cancellation
  text: A successful tasks/cancel gets an empty result with the resultType complete, although the task need not stop.

- id: tasks.listen-needs-extension
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-status-notifications
  text: A subscriptions/listen for task ids from a client that does not declare the extension gets error -32021.

- id: tasks.notification-shape
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-status-notifications
  text: A notifications/tasks holds the whole task, as tasks/get would return it.

- id: tasks.no-progress-or-logs
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-status-notifications
  text: No progress or log notification is sent on a task's subscription.

- id: tasks.name-header
  level: advice
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#streamable-http-routing-headers
  text: Over HTTP, a task request whose Mcp-Name is not its task id is refused with status 400 and error -32020.

- id: tasks.get-unknown
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#protocol-errors
  text: A tasks/get for an invalid or unknown task id gets error -32602.

- id: tasks.update-unknown
  level: should
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#protocol-errors
  text: A tasks/update for an invalid or unknown task id gets error -32602.

- id: tasks.cancel-unknown
  level: should
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#protocol-errors
  text: A tasks/cancel for an invalid or unknown task id gets error -32602.

- id: tasks.methods-need-extension
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#protocol-errors
  text: A tasks/get, tasks/update or tasks/cancel that does not declare the extension gets error -32021.

- id: tasks.internal-error
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#protocol-errors
  text: An internal failure in a task method is reported as error -32603.
  unseen: A client cannot cause or recognise such a failure.

- id: tasks.errors-informative
  level: should
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#protocol-errors
  text: The message of a task error describes its cause.
  unseen: Whether a message informs is for a reader to judge.

- id: tasks.failed-has-error
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-execution-errors
  text: A failed task has the JSON-RPC error in its error member.

- id: tasks.failed-has-message
  level: should
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-execution-errors
  text: A failed task has a statusMessage that explains the failure.

- id: tasks.tool-error-completes
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-execution-errors
  text: A tool result with isError makes the task completed; failed is only for JSON-RPC errors.

- id: tasks.id-unguessable
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#security-considerations
  text: Task ids cannot be guessed or enumerated.

- id: tasks.access-checked
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#security-considerations
  text: Each task request is authenticated and authorized, so a caller without access to a task cannot read, update or cancel it.

- id: tasks.legacy-capability-declared
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#capabilities
  text: A server that runs requests as tasks declares the tasks capability, with each request type that it supports.

- id: tasks.legacy-peer-declared
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#capability-negotiation
  text: The server asks for a task only on request types for which the client declares task support.

- id: tasks.legacy-forbidden-tool
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#tool-level-negotiation
  text: On a server with task support for tools, a task call to a tool whose taskSupport is absent or forbidden gets error -32601.

- id: tasks.legacy-required-tool
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#tool-level-negotiation
  text: On a server with task support for tools, a plain call to a tool whose taskSupport is required gets error -32601.

- id: tasks.legacy-poll-interval
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#getting-tasks
  text: The server polls a task no faster than its pollInterval.

- id: tasks.legacy-polls-to-end
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#getting-tasks
  text: The server polls a task until it ends or needs input, unless it is waiting on tasks/result.

- id: tasks.legacy-notification-shape
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-status-notification
  text: A notifications/tasks/status holds the whole task.

- id: tasks.legacy-notification-optional
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-status-notification
  text: The server does not depend on status notifications to learn that a task has ended.

- id: tasks.legacy-undeclared-ignored
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-support-and-handling
  text: Where the server declares no task support for a request type, it ignores the task parameter and serves the request as usual.

- id: tasks.legacy-id-unique
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-id-requirements
  text: The server gives each task that it creates a string id that none of its other tasks has.

- id: tasks.legacy-starts-working
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-status-lifecycle
  text: A new task has the status working.

- id: tasks.legacy-terminal-is-final
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-status-lifecycle
  text: A task moves only between working and input_required or on to completed, failed or cancelled, and then keeps that status.

- id: tasks.legacy-input-required
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#input-required-status
  text: A task is in input_required while it waits for the client, and leaves that status once it has all the input.

- id: tasks.legacy-result-on-input
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#input-required-status
  text: On seeing input_required, the server calls tasks/result.

- id: tasks.legacy-get-not-streamed
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#input-required-status
  text: Where possible, tasks/get is answered with JSON and not with an SSE stream.

- id: tasks.legacy-task-shape
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#ttl-and-resource-management
  text: A task has a taskId, a known status, ISO 8601 createdAt and lastUpdatedAt, and its actual ttl, which is null if unlimited.

- id: tasks.legacy-create-result
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#result-retrieval
  text: An accepted task request is answered with a result that holds the new task under task.

- id: tasks.legacy-create-promptly
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#result-retrieval
  text: The task is returned as soon as it is accepted, without waiting for the work.

- id: tasks.legacy-result-final
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#result-retrieval
  text: For a finished task, tasks/result gives exactly the result or JSON-RPC error that the original request would have given.

- id: tasks.legacy-result-blocks
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#result-retrieval
  text: For an unfinished task, tasks/result is not answered until the task reaches a terminal status.

- id: tasks.legacy-related-task
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#associating-task-related-messages
  text: Messages that belong to a task, such as its elicitations and the result of tasks/result, name it under related-task in _meta.

- id: tasks.legacy-task-id-decides
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#associating-task-related-messages
  text: In tasks/get, tasks/result and tasks/cancel, the taskId parameter picks the task and related-task metadata is ignored.

- id: tasks.legacy-related-task-omitted
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#associating-task-related-messages
  text: The related-task metadata is left out of task method requests, status notifications, and the results of tasks/get, tasks/list and tasks/cancel.

- id: tasks.legacy-list-paginated
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-listing
  text: Long task lists are split into pages.
  unseen: No page size is specified, so no page is too long.

- id: tasks.legacy-list-complete
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-listing
  text: Where tasks/list is supported, following its nextCursor reaches every task that the caller can get with tasks/get.

- id: tasks.legacy-cursor-opaque
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-listing
  text: A tasks/list cursor is sent back exactly as received.

- id: tasks.legacy-cancel-terminal
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-cancellation
  text: A tasks/cancel for a task that has already ended gets error -32602.

- id: tasks.legacy-cancel-status
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-cancellation
  text: A task is in the status cancelled by the time tasks/cancel is answered, and stays so until it is deleted.

- id: tasks.legacy-cancel-stops
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-cancellation
  text: The server tries to stop the work of a cancelled task.
  unseen: It is internal to the implementation.

- id: tasks.legacy-cancelled-not-kept
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-cancellation
  text: The server does not count on a task still being there after cancelling it.

- id: tasks.legacy-unknown-task
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#protocol-errors
  text: A tasks/get, tasks/result or tasks/cancel for an invalid or unknown task id gets error -32602.

- id: tasks.legacy-invalid-cursor
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#protocol-errors
  text: A tasks/list with an invalid cursor gets error -32602.

- id: tasks.legacy-internal-error
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#protocol-errors
  text: An internal failure in a task method is reported as error -32603.
  unseen: The peer cannot cause or recognise such a failure.

- id: tasks.legacy-errors-informative
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#protocol-errors
  text: The message of a task error describes its cause.
  unseen: Whether a message informs is for a reader to judge.

- id: tasks.legacy-failed-has-message
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-execution-errors
  text: A failed task has a statusMessage that explains the failure.

- id: tasks.legacy-tool-error-fails
  level: advice
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-execution-errors
  text: A tool result with isError makes the task failed.

- id: tasks.legacy-bound-to-caller
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-isolation-and-access-control
  text: Where there is authorization, tasks/get, tasks/result and tasks/cancel are refused for another caller's task.

- id: tasks.legacy-list-own-only
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-isolation-and-access-control
  text: Where there is authorization, tasks/list shows only the caller's own tasks.

- id: tasks.legacy-id-unguessable
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-isolation-and-access-control
  text: Where tasks cannot be tied to an authorization context, their ids are cryptographically random.

- id: tasks.legacy-list-needs-identity
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-isolation-and-access-control
  text: A server that cannot tell its callers apart does not declare tasks.list.

- id: tasks.legacy-limits-documented
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-isolation-and-access-control
  text: The limits on ttl and concurrent tasks, and any lack of access control, are documented.
  unseen: It concerns documentation.

- id: tasks.legacy-rate-limited
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-isolation-and-access-control
  text: Task operations are rate limited.
  unseen: No rate is specified, so no observed rate is too high.

- id: tasks.legacy-ttl-capped
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#resource-management
  text: There is a maximum ttl, so a huge requested one is cut down.

- id: tasks.legacy-resources-bounded
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#resource-management
  text: Concurrent tasks are limited for each requestor, expired ones are cleared, and resource use is monitored.
  unseen: No limit or delay is specified, and monitoring is internal.

- id: tasks.legacy-audited
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#audit-and-logging
  text: Task events are logged, tracked and watched for abuse.
  unseen: Local logs do not cross the wire.
