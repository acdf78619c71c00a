- id: mrtr.only-way-to-ask
  level: must
  revisions: modern
  page: basic/patterns/mrtr
  text: Elicitation, sampling and roots requests travel inside an input_required result, never as requests of their own.

- id: mrtr.supported-methods
  level: must
  revisions: modern
  page: basic/patterns/mrtr#supported-requests
  text: Only tools/call, prompts/get and resources/read are answered with input_required.

- id: mrtr.result-shape
  level: must
  revisions: modern
  page: basic/patterns/mrtr#inputrequiredresult
  text: In an input_required result, inputRequests is an object and requestState is a string, where present.

- id: mrtr.not-empty
  level: must
  revisions: modern
  page: basic/patterns/mrtr#server-requirements-basic-workflow
  text: An input_required result has inputRequests, requestState or both.

- id: mrtr.keys-unique
  level: must
  revisions: modern
  page: basic/patterns/mrtr#server-requirements-basic-workflow
  text: No key appears twice in inputRequests.

- id: mrtr.request-kinds
  level: must
  revisions: modern
  page: basic/patterns/mrtr#server-requirements-basic-workflow
  text: Each value in inputRequests is a well-formed elicitation/create, sampling/createMessage or roots/list request.

- id: mrtr.declared-only
  level: must
  revisions: modern
  page: basic/patterns/mrtr#server-requirements-basic-workflow
  text: The inputRequests ask for nothing that the client's capabilities on this request leave out.

- id: mrtr.state-untrusted
  level: must
  revisions: modern
  page: basic/patterns/mrtr#server-requirements-basic-workflow
  text: A requestState is treated as hostile input, so a made-up or mangled one does no harm.

- id: mrtr.state-integrity
  level: must
  revisions: modern
  page: basic/patterns/mrtr#server-requirements-basic-workflow
  text: An altered requestState is refused, unless altering it can do nothing worse than fail the request.

- id: mrtr.state-bound-to-principal
  level: should
  revisions: modern
  page: basic/patterns/mrtr#server-requirements-basic-workflow
  text: A requestState is refused when another principal presents it.

- id: mrtr.state-expires
  level: should
  revisions: modern
  page: basic/patterns/mrtr#server-requirements-basic-workflow
  text: A requestState is refused after a short time.

- id: mrtr.state-bound-to-request
  level: should
  revisions: modern
  page: basic/patterns/mrtr#server-requirements-basic-workflow
  text: A requestState is refused on a request with another method, name or significant arguments.

- id: mrtr.state-single-use
  level: must
  revisions: modern
  page: basic/patterns/mrtr#server-requirements-basic-workflow
  text: Where a requestState has to be used at most once, as for a one-time redemption, the server enforces that.

- id: mrtr.state-replay
  level: advice
  revisions: modern
  page: basic/patterns/mrtr#server-requirements-basic-workflow
  text: A requestState from a finished exchange does not repeat its effect when sent again.

- id: mrtr.retry-not-assumed
  level: must
  revisions: modern
  page: basic/patterns/mrtr#server-requirements-basic-workflow
  text: The server keeps working when the client never answers or retries.

- id: mrtr.retry-completes
  level: advice
  revisions: modern
  page: basic/patterns/mrtr#basic-workflow
  text: A retry with the requested answers and the state is enough to move the request on, on any connection.

- id: mrtr.responses-validated
  level: should
  revisions: modern
  page: basic/patterns/mrtr#error-handling
  text: The inputResponses are validated, so a malformed answer is not acted on.

- id: mrtr.malformed-is-error
  level: should
  revisions: modern
  page: basic/patterns/mrtr#error-handling
  text: A retry whose inputResponses cannot be parsed or break the schema gets a JSON-RPC error.

- id: mrtr.extra-ignored
  level: should
  revisions: modern
  page: basic/patterns/mrtr#error-handling
  text: Entries in inputResponses that the server did not ask for are ignored.

- id: mrtr.missing-asked-again
  level: should
  revisions: modern
  page: basic/patterns/mrtr#error-handling
  text: A retry that lacks a needed answer gets a new input_required result asking for it, not an error.
