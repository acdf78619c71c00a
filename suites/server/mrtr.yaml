- id: mrtr/result-shape
  title: A result that asks for input is well formed
  level: must
  revisions: modern
  provoked_by: [mrtr/retry-completes]
  requirements: [mrtr.result-shape, mrtr.request-kinds]
  why: A client cannot answer what it cannot parse.
  fix: Send requestState as a string, and inputRequests as an object of elicitation, sampling and roots requests.
  faults: [state-not-a-string, input-request-unknown]

- id: mrtr/not-empty
  title: A result that asks for input has requests or a state
  level: must
  revisions: modern
  provoked_by: [mrtr/retry-completes]
  requirements: [mrtr.not-empty]
  why: The retry would equal the first request, and the client would loop.
  fix: Include inputRequests, requestState or both.
  faults: [input-required-empty]

- id: mrtr/keys-unique
  title: No key is in inputRequests twice
  level: must
  revisions: modern
  requirements: [mrtr.keys-unique]
  why: Parsers keep one of the two, so a question is lost.
  fix: Give each request a key of its own.
  faults: [input-key-twice]

- id: mrtr/supported-methods
  title: Only calls, prompts and reads ask for input
  level: must
  revisions: modern
  requirements: [mrtr.supported-methods]
  why: Clients retry no other method.
  fix: Answer other methods with a complete result or an error.
  faults: [input-required-on-list]

- id: mrtr/retry-completes
  title: A retry with valid answers moves the request on, on any connection
  level: advice
  revisions: modern
  requirements: [mrtr.retry-completes]
  why: Behind a load balancer a retry may reach any instance.
  fix: Take all that a retry needs from its inputResponses and requestState.
  faults: [retry-refused]

- id: mrtr/retry-not-assumed
  title: A round that is never answered does no harm
  level: must
  revisions: modern
  requirements: [mrtr.retry-not-assumed]
  why: A user may walk away from any question.
  fix: Hold no lock or slot while waiting for a retry.
  faults: [retry-awaited]

- id: mrtr/missing-capability
  title: A request that needs an undeclared capability gets -32021
  level: must
  revisions: modern
  requirements: [era.missing-capability-error, era.undeclared-capability-unused]
  why: The error tells the client what to declare.
  fix: Do without the input, or answer -32021 with what is missing in data.requiredCapabilities.
  faults: [missing-capability-miscoded, missing-capability-unlisted]

- id: mrtr/missing-capability-data
  title: Error -32021 has requiredCapabilities
  level: must
  revisions: modern
  provoked_by: [mrtr/missing-capability]
  requirements: [era.missing-capability-error]
  why: Clients read from it what they lack.
  fix: Put an object of client capabilities in data.requiredCapabilities.
  faults: [missing-capability-no-data]

- id: mrtr/missing-capability-status
  title: Error -32021 comes with status 400
  level: must
  revisions: modern
  transports: [http]
  provoked_by: [mrtr/missing-capability]
  requirements: [era.missing-capability-status]
  why: Clients and proxies go by the status.
  fix: Check capabilities before the response begins, and answer 400.
  faults: [missing-capability-200]

- id: mrtr/missing-answer
  title: A missing answer is asked for again
  level: should
  revisions: modern
  requirements: [mrtr.missing-asked-again]
  why: An error makes the user start over.
  fix: Return input_required with the requests that are still open.
  faults: [missing-answer-refused]

- id: mrtr/extra-answer
  title: An answer that was not asked for is ignored
  level: should
  revisions: modern
  requirements: [mrtr.extra-ignored]
  why: Some clients send the answers of earlier rounds again.
  fix: Read only the keys that you need from inputResponses.
  faults: [extra-answer-refused]

- id: mrtr/invalid-answer
  title: A malformed answer does not complete the request
  level: should
  revisions: modern
  requirements: [mrtr.responses-validated, sampling.content-validated]
  why: An answer is the client's input, as untrusted as an argument.
  fix: Validate each answer as a result of its request, and ask again or answer -32602.
  faults: [answers-unchecked]

- id: mrtr/malformed-responses
  title: An inputResponses that is not an object is refused
  level: should
  revisions: modern
  requirements: [mrtr.malformed-is-error]
  why: A broken client would go on as if the user had answered.
  fix: Answer -32602.
  faults: [answers-unchecked]

- id: mrtr/state-integrity
  title: An altered state is refused if it is sealed or steers the result
  level: must
  revisions: modern
  requirements: [mrtr.state-integrity]
  why: The state passes through the client, which can put anything in it.
  fix: Protect the state with an HMAC or AEAD, and refuse a retry that fails verification.
  faults: [state-signature-ignored, state-steers-result]

- id: mrtr/state-protected
  title: An altered state is refused even if it looks harmless
  level: advice
  revisions: modern
  requirements: [mrtr.state-integrity]
  why: An unprotected state is legal only as long as nothing depends on it.
  fix: Seal the state, or leave it out if it is not needed.
  faults: [mrtr-plain-state]

- id: mrtr/state-untrusted
  title: A made-up state does no harm
  level: must
  revisions: modern
  disruptive: true
  requirements: [mrtr.state-untrusted]
  why: Any client can send any state.
  fix: Catch failures to decode the state, and answer -32602.
  faults: [state-crashes]

- id: mrtr/state-bound-to-request
  title: A state is refused on another request
  level: should
  revisions: modern
  requirements: [mrtr.state-bound-to-request]
  why: A confirmation of one action could be spent on another.
  fix: Seal the method, the name and a digest of the arguments into the state, and compare them.
  faults: [state-unbound, state-unbound-from-arguments]

- id: mrtr/state-replay
  title: A used state is refused with other answers
  level: advice
  revisions: modern
  requirements: [mrtr.state-replay]
  why: One question can otherwise lead to any number of actions.
  fix: If an action must happen once, record used states on the server.
  faults: [state-reusable]

- id: mrtr/state-single-use
  title: A state that is declared single-use is used only once
  level: must
  revisions: modern
  requirements: [mrtr.state-single-use]
  why: A seal and an expiry do not stop a second redemption.
  fix: Record each used state on the server, atomically, before acting on it.
  faults: [state-reusable]

- id: mrtr/state-expires
  title: A state is refused once it has expired
  level: should
  revisions: modern
  requirements: [mrtr.state-expires]
  why: A state that leaks could be used at any later time.
  fix: Seal an expiry into the state, and check it.
  faults: [state-immortal]
  reference: [mrtr-short-lived-state]
