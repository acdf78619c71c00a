- id: client-mrtr/state-echoed
  title: A retry has exactly the requestState that the server last gave
  level: must
  revisions: modern
  provoked_by: [client-mrtr/retry-complete]
  requirements: [client-mrtr.state-echoed, client-mrtr.state-not-invented, client-era.explicit-state]
  why: The server cannot go on, or takes it for tampering.
  fix: Copy the string if there is one, even an empty one, and send none otherwise.
  faults: [client-reserializes-state, client-drops-state, client-invents-state]

- id: client-mrtr/state-not-shared
  title: State and answers go with no other request
  level: must
  revisions: modern
  provoked_by: [client-mrtr/retry-complete]
  requirements: [client-mrtr.state-not-shared]
  why: One call would act on another's answers.
  fix: Keep them with the call, not with the connection.
  faults: [client-leaks-state]

- id: client-mrtr/new-id
  title: A retry has a new id
  level: must
  revisions: modern
  provoked_by: [client-mrtr/retry-complete]
  requirements: [client-mrtr.new-id]
  why: It is a request of its own.
  fix: Give it the next id.
  faults: [client-retries-under-same-id]

- id: client-mrtr/all-answered
  title: A retry answers each input request under its key
  level: must
  revisions: modern
  provoked_by: [client-mrtr/retry-complete]
  requirements: [client-mrtr.inputs-before-retry, client-mrtr.responses-shape]
  why: The server has to ask again.
  fix: Put each answer into `inputResponses`, under the key of its request.
  faults: [client-drops-answers]

- id: client-mrtr/retry-complete
  title: A retry is more than the original request
  level: must
  revisions: modern
  requirements: [client-mrtr.state-echoed, client-mrtr.inputs-before-retry]
  why: The server starts over each time.
  fix: Add the answers and the state to the original parameters.
  faults: [client-retries-bare]

- id: client-mrtr/not-final
  title: A request for input is not taken for the result
  level: should
  revisions: modern
  requirements: [client-jsonrpc.result-type-unknown, client-mrtr.state-only]
  why: The caller believes that the tool has run.
  fix: Retry with the input, or fail the call.
  faults: [client-ignores-result-type]

- id: client-mrtr/rounds-bounded
  title: A call that asks for input without end is given up
  level: advice
  revisions: modern
  why: A server could keep the client and its user busy for ever.
  fix: Limit the rounds of one call.
  faults: [client-endless-rounds]

- id: client-mrtr/same-arguments
  title: A retry has the arguments of the original request
  level: must
  revisions: modern
  provoked_by: [client-mrtr/retry-complete]
  requirements: [client-mrtr.state-not-shared]
  why: The server keeps nothing of the first request, and would apply the answers to another.
  fix: Copy the original parameters, and add the answers and the state.
  faults: [client-drops-arguments]
