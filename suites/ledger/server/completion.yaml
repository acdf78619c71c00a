- id: completion.capability-declared
  level: must
  revisions: 2025-03-26..
  page: server/utilities/completion#capabilities
  text: A server that offers completions declares the completions capability.

- id: completion.result-shape
  level: must
  revisions: all
  page: server/utilities/completion#completion-results
  text: A completion/complete result has the shape that the schema gives, with an array of strings as values.

- id: completion.at-most-100
  level: must
  revisions: all
  page: server/utilities/completion#completion-results
  text: A result holds no more than 100 values.

- id: completion.total-consistent
  level: advice
  revisions: all
  page: server/utilities/completion#completion-results
  text: The total is not below the number of values, and hasMore does not contradict the two.

- id: completion.unsupported
  level: should
  revisions: 2025-03-26..
  page: server/utilities/completion#error-handling
  text: A server without completions answers completion/complete with error -32601.

- id: completion.unknown-prompt
  level: should
  revisions: 2025-03-26..
  page: server/utilities/completion#error-handling
  text: Completing for a prompt that does not exist gets error -32602.

- id: completion.missing-argument
  level: should
  revisions: 2025-03-26..
  page: server/utilities/completion#error-handling
  text: A completion request that lacks a required argument gets error -32602.

- id: completion.internal-error
  level: should
  revisions: 2025-03-26..
  page: server/utilities/completion#error-handling
  text: An internal failure during completion is reported as error -32603.
  unseen: No request is sure to make a server fail inside, and an error does not show whether it did.

- id: completion.relevance
  level: should
  revisions: all
  page: server/utilities/completion#implementation-considerations
  text: Suggestions are sorted by relevance and matched fuzzily where that helps.
  unseen: Relevance is for the server to judge.

- id: completion.inputs-validated
  level: must
  revisions: all
  page: server/utilities/completion#security
  text: Completion inputs are validated, so a malformed ref or argument gets an error.

- id: completion.rate-limited
  level: must
  revisions: all
  page: server/utilities/completion#security
  text: Completion requests are rate limited.
  unseen: No rate is specified, so no observed rate is too high.

- id: completion.no-disclosure
  level: must
  revisions: all
  page: server/utilities/completion#security
  text: Suggestions disclose nothing that the caller may not see.
  unseen: What is allowed, and to whom, is a policy that the wire does not state.
