- id: fixtures/content
  title: Each content fixture returns its kind of content
  level: advice
  revisions: 2025-03-26..
  needs: [fixtures]
  why: It shows that the SDK can send each content type.
  fix: Return what the official suite's contract names for that tool.
  faults: [fixture-without-image]

- id: fixtures/tool-error
  title: A tool that fails gives a result with isError
  level: should
  needs: [fixtures]
  requirements: [tools.execution-error-in-result]
  why: The model can correct itself only if it sees the error.
  fix: 'Catch a tool''s errors, and return them as content with `isError: true`.'
  faults: [fixture-error-unmarked]

- id: fixtures/schema-kept
  title: JSON Schema 2020-12 keywords survive tools/list
  level: advice
  revisions: 2025-11-25..
  needs: [fixtures]
  why: An SDK that drops keywords advertises a schema other than the one it validates with.
  fix: Pass input schemas on as they are written.
  faults: [fixture-schema-stripped]

- id: fixtures/list-changed
  title: A list change reaches the subscriptions that asked for it
  level: should
  revisions: modern
  needs: [fixtures]
  requirements: [tools.list-changed, prompts.list-changed]
  why: Clients would keep a stale list.
  fix: Send list_changed on every subscriptions/listen stream whose filter names that list.
  faults: [fixture-change-unannounced]

- id: fixtures/task-outcomes
  title: A tool's error completes its task, and a protocol error fails it
  level: must
  revisions: modern
  needs: [fixtures, tasks]
  requirements: [tasks.tool-error-completes, tasks.failed-has-error]
  why: Clients hand the first to the model, and raise the second.
  fix: Use `completed` with `isError` for a tool's error, and `failed` with `error` for a JSON-RPC error.
  faults: [task-tool-error-fails]
