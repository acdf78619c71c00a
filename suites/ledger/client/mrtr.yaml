- id: client-mrtr.responses-shape
  level: must
  revisions: modern
  page: basic/patterns/mrtr#inputresponses
  text: The inputResponses object holds each answer under the key of its request, in the shape of that request's result.

- id: client-mrtr.inputs-before-retry
  level: must
  revisions: modern
  page: basic/patterns/mrtr#client-requirements-basic-workflow
  text: A retry carries answers to the inputRequests that were asked.

- id: client-mrtr.state-echoed
  level: must
  revisions: modern
  page: basic/patterns/mrtr#client-requirements-basic-workflow
  text: A retry carries the requestState exactly as received, whatever it holds.

- id: client-mrtr.state-not-invented
  level: must
  revisions: modern
  page: basic/patterns/mrtr#client-requirements-basic-workflow
  text: A retry has no requestState if the result that it follows had none.

- id: client-mrtr.new-id
  level: must
  revisions: modern
  page: basic/patterns/mrtr#client-requirements-basic-workflow
  text: A retry has a different JSON-RPC id from the request that it repeats.

- id: client-mrtr.state-not-shared
  level: must
  revisions: modern
  page: basic/patterns/mrtr#client-requirements-basic-workflow
  text: The answers and state of one request are not attached to any other.

- id: client-mrtr.state-only
  level: advice
  revisions: modern
  page: basic/patterns/mrtr#client-requirements-basic-workflow
  text: An input_required result with only a requestState is not taken as the final result.
