- id: client-completion.request-shape
  level: must
  revisions: all
  page: server/utilities/completion#requesting-completions
  text: A completion/complete request has the shape that the schema gives.

- id: client-completion.context-sent
  level: advice
  revisions: 2025-06-18..
  page: server/utilities/completion#requesting-completions
  text: Arguments that are already settled are passed in context.arguments.

- id: client-completion.debounced
  level: should
  revisions: all
  page: server/utilities/completion#implementation-considerations
  text: Rapid completion requests are debounced, and results cached where that helps.
  unseen: It depends on typing, which the server does not see.

- id: client-completion.partial-results
  level: should
  revisions: all
  page: server/utilities/completion#implementation-considerations
  text: Missing or partial completion results do no harm.
