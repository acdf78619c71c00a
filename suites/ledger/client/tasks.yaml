- id: client-tasks.either-result
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#capability-negotiation
  text: A client that declares the extension handles both a task and an ordinary result from tools/call.

- id: client-tasks.unsupported-method
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#capability-negotiation
  text: A task in answer to any request other than tools/call is treated as an invalid response.

- id: client-tasks.future-methods
  level: should
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#supported-methods
  text: The design leaves room for tasks on other methods.
  unseen: It is internal to the implementation.

- id: client-tasks.poll-interval
  level: should
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-polling
  text: The client polls no faster than the latest pollIntervalMs.

- id: client-tasks.polls-to-end
  level: should
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-polling
  text: The client follows a task until it reaches a terminal status or the client cancels it.

- id: client-tasks.ids-persisted
  level: should
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-polling
  text: Task ids are stored durably, so that polling survives a restart.
  unseen: Storage is internal to the implementation.

- id: client-tasks.request-shape
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-polling
  text: A tasks/get, tasks/update or tasks/cancel request has the shape that the extension gives.

- id: client-tasks.answers-input
  level: should
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-update-requests
  text: The requests of a task in input_required are answered through tasks/update.

- id: client-tasks.answers-once
  level: should
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-update-requests
  text: A key that appears in several polls is presented and answered only once.

- id: client-tasks.input-same-trust
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-update-requests
  text: A task's input requests get the same checks and consent as direct elicitation or sampling.
  unseen: It concerns the user interface.

- id: client-tasks.cancel-by-request
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#task-cancellation
  text: A task is cancelled with tasks/cancel, never with notifications/cancelled.

- id: client-tasks.name-header
  level: must
  revisions: modern
  page: https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/draft/tasks.md#streamable-http-routing-headers
  text: Over HTTP, tasks/get, tasks/update and tasks/cancel have the task id in Mcp-Name.

- id: client-tasks.legacy-capability-declared
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#capabilities
  text: A client that runs requests as tasks declares the tasks capability, with each request type that it supports.

- id: client-tasks.legacy-peer-declared
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#capability-negotiation
  text: The client asks for a task only on request types for which the server declares task support.

- id: client-tasks.legacy-tool-allows
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#tool-level-negotiation
  text: A tool is called as a task only if the server declares tasks.requests.tools.call and the tool's taskSupport is optional or required.

- id: client-tasks.legacy-tool-requires
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#tool-level-negotiation
  text: On a server with task support for tools, a tool whose taskSupport is required is called as a task.

- id: client-tasks.legacy-poll-interval
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#getting-tasks
  text: The client polls a task no faster than its pollInterval.

- id: client-tasks.legacy-polls-to-end
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#getting-tasks
  text: The client polls a task until it ends or needs input, unless it is waiting on tasks/result.

- id: client-tasks.legacy-notification-shape
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-status-notification
  text: A notifications/tasks/status holds the whole task.

- id: client-tasks.legacy-notification-optional
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-status-notification
  text: The client does not depend on status notifications to learn that a task has ended.

- id: client-tasks.legacy-undeclared-ignored
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-support-and-handling
  text: Where the client declares no task support for a request type, it ignores the task parameter and serves the request as usual.

- id: client-tasks.legacy-id-unique
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-id-requirements
  text: The client gives each task that it creates a string id that none of its other tasks has.

- id: client-tasks.legacy-starts-working
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-status-lifecycle
  text: A new task has the status working.

- id: client-tasks.legacy-terminal-is-final
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-status-lifecycle
  text: A task moves only between working and input_required or on to completed, failed or cancelled, and then keeps that status.

- id: client-tasks.legacy-input-required
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#input-required-status
  text: A task is in input_required while it waits for the server, and leaves that status once it has all the input.

- id: client-tasks.legacy-result-on-input
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#input-required-status
  text: On seeing input_required, the client calls tasks/result.

- id: client-tasks.legacy-any-stream
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#input-required-status
  text: Messages about a task are accepted on any SSE stream, the GET stream included.

- id: client-tasks.legacy-task-shape
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#ttl-and-resource-management
  text: A task has a taskId, a known status, ISO 8601 createdAt and lastUpdatedAt, and its actual ttl, which is null if unlimited.

- id: client-tasks.legacy-create-result
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#result-retrieval
  text: An accepted task request is answered with a result that holds the new task under task.

- id: client-tasks.legacy-create-promptly
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#result-retrieval
  text: The task is returned as soon as it is accepted, without waiting for the work.

- id: client-tasks.legacy-result-final
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#result-retrieval
  text: For a finished task, tasks/result gives exactly the result or JSON-RPC error that the original request would have given.

- id: client-tasks.legacy-result-blocks
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#result-retrieval
  text: For an unfinished task, tasks/result is not answered until the task reaches a terminal status.

- id: client-tasks.legacy-related-task
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#associating-task-related-messages
  text: Messages that belong to a task, such as its elicitations and the result of tasks/result, name it under related-task in _meta.

- id: client-tasks.legacy-task-id-decides
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#associating-task-related-messages
  text: In tasks/get, tasks/result and tasks/cancel, the taskId parameter picks the task and related-task metadata is ignored.

- id: client-tasks.legacy-related-task-omitted
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#associating-task-related-messages
  text: The related-task metadata is left out of task method requests, status notifications, and the results of tasks/get, tasks/list and tasks/cancel.

- id: client-tasks.legacy-list-paginated
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-listing
  text: Long task lists are split into pages.
  unseen: No page size is specified, so no page is too long.

- id: client-tasks.legacy-list-complete
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-listing
  text: Where tasks/list is supported, following its nextCursor reaches every task that the caller can get with tasks/get.

- id: client-tasks.legacy-cursor-opaque
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-listing
  text: A tasks/list cursor is sent back exactly as received.

- id: client-tasks.legacy-cancel-terminal
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-cancellation
  text: A tasks/cancel for a task that has already ended gets error -32602.

- id: client-tasks.legacy-cancel-status
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-cancellation
  text: A task is in the status cancelled by the time tasks/cancel is answered, and stays so until it is deleted.

- id: client-tasks.legacy-cancel-stops
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-cancellation
  text: The client tries to stop the work of a cancelled task.
  unseen: It is internal to the implementation.

- id: client-tasks.legacy-cancelled-not-kept
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-cancellation
  text: The client does not count on a task still being there after cancelling it.

- id: client-tasks.legacy-unknown-task
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#protocol-errors
  text: A tasks/get, tasks/result or tasks/cancel for an invalid or unknown task id gets error -32602.

- id: client-tasks.legacy-invalid-cursor
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#protocol-errors
  text: A tasks/list with an invalid cursor gets error -32602.

- id: client-tasks.legacy-internal-error
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#protocol-errors
  text: An internal failure in a task method is reported as error -32603.
  unseen: The peer cannot cause or recognise such a failure.

- id: client-tasks.legacy-errors-informative
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#protocol-errors
  text: The message of a task error describes its cause.
  unseen: Whether a message informs is for a reader to judge.

- id: client-tasks.legacy-failed-has-message
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-execution-errors
  text: A failed task has a statusMessage that explains the failure.

- id: client-tasks.legacy-bound-to-caller
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-isolation-and-access-control
  text: A task can be read, listed or cancelled only by the server that created it.

- id: client-tasks.legacy-id-unguessable
  level: must
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-isolation-and-access-control
  text: Where tasks cannot be tied to an authorization context, their ids are cryptographically random.

- id: client-tasks.legacy-list-needs-identity
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-isolation-and-access-control
  text: A client that cannot tell its requestors apart does not declare tasks.list.
  unseen: A server cannot see how the client tells it from others.

- id: client-tasks.legacy-limits-documented
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-isolation-and-access-control
  text: The limits on ttl and concurrent tasks, and any lack of access control, are documented.
  unseen: It concerns documentation.

- id: client-tasks.legacy-rate-limited
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#task-isolation-and-access-control
  text: Task operations are rate limited.
  unseen: No rate is specified, so no observed rate is too high.

- id: client-tasks.legacy-ttl-capped
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#resource-management
  text: There is a maximum ttl, so a huge requested one is cut down.

- id: client-tasks.legacy-resources-bounded
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#resource-management
  text: Concurrent tasks are limited for each requestor, expired ones are cleared, and resource use is monitored.
  unseen: No limit or delay is specified, and monitoring is internal.

- id: client-tasks.legacy-audited
  level: should
  revisions: 2025-11-25
  page: basic/utilities/tasks#audit-and-logging
  text: Task events are logged, tracked and watched for abuse.
  unseen: Local logs do not cross the wire.
