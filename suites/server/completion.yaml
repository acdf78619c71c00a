- id: completion/answered
  title: The arguments of listed prompts and templates can be completed
  level: advice
  why: Clients ask on each keystroke, for any argument.
  fix: Answer with an empty list of values if there is nothing to suggest.
  faults: [completion-fails]

- id: completion/capability-declared
  title: A server that suggests values declares the completions capability
  level: must
  revisions: 2025-03-26..
  provoked_by: [completion/unsupported]
  requirements: [completion.capability-declared]
  why: Clients do not ask a server that has not declared it.
  fix: Add completions to the capabilities.
  faults: [completions-undeclared]

- id: completion/result-shape
  title: A completion is at most 100 strings, in the shape that the schema gives
  level: must
  provoked_by: [completion/answered]
  requirements: [completion.result-shape, completion.at-most-100]
  why: Clients that validate the result throw it away.
  fix: Cut the values at 100, and tell of the rest with total and hasMore.
  faults: [completion-of-101-values, completion-of-numbers]

- id: completion/total
  title: The total and hasMore of a completion agree with its values
  level: advice
  provoked_by: [completion/answered]
  requirements: [completion.total-consistent]
  why: Clients tell the user by them whether to go on typing.
  fix: Count all matches in total, and set hasMore if some were left out.
  faults: [completion-total-negative]

- id: completion/unsupported
  title: A server without completions answers a completion request with error -32601
  level: should
  revisions: 2025-03-26..
  requirements: [completion.unsupported]
  why: By that code a client knows to stop asking.
  fix: Answer with error -32601, or declare the capability.
  faults: [method-not-found-as-internal]
  reference: [completion-not-offered]

- id: completion/unknown-prompt
  title: Completing for a prompt that does not exist gets error -32602
  level: should
  revisions: 2025-03-26..
  needs: [completions]
  requirements: [completion.unknown-prompt]
  why: An empty list hides the client's mistake.
  fix: Look the prompt up, and answer with error -32602.
  faults: [completion-never-refuses, invalid-params-as-internal]

- id: completion/missing-argument
  title: A completion request without its ref or its argument gets error -32602
  level: should
  revisions: 2025-03-26..
  needs: [completions]
  disruptive: true
  requirements: [completion.missing-argument]
  why: Any other code tells the client that the server is at fault.
  fix: Check the parameters first, and answer with error -32602.
  faults: [invalid-params-as-internal]

- id: completion/inputs-validated
  title: A completion request with a malformed ref or argument is refused
  level: must
  disruptive: true
  once: true
  requirements: [completion.inputs-validated]
  why: A completer must not run on input that nobody has checked.
  fix: Check the parameters first, and answer with error -32602.
  faults: [completion-never-refuses]
