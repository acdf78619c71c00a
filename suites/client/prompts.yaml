- id: client-prompts/request-shape
  title: Requests for prompts and completions have their shapes
  level: must
  provoked_by: [client-prompts/follows-cursor]
  requirements: [client-prompts.request-shape, client-completion.request-shape]
  why: The server answers -32602.
  fix: Send every prompt argument as a string.
  faults: [client-numeric-prompt-argument]

- id: client-prompts/follows-cursor
  title: A list of prompts is read to its end
  level: should
  once: true
  requirements: [client-prompts.follows-pages]
  why: Prompts on later pages are never offered.
  fix: Ask again with `nextCursor` until there is none.
  faults: [client-first-page-only]
