- id: client-sampling/answered
  title: A client that declares sampling serves a valid request
  level: must
  revisions: legacy
  requirements: [client-jsonrpc.request-answered, client-jsonrpc.standard-code-meaning]
  why: Servers go by the declaration.
  fix: Register a handler, or do not declare the capability.
  faults: [client-sampling-not-served]

- id: client-sampling/result-shape
  title: A sampling result has its shape
  level: must
  requirements: [client-sampling.result-shape, client-mrtr.responses-shape]
  why: The server refuses it.
  fix: Send `role`, `content` and `model`.
  faults: [client-sample-without-model]

- id: client-sampling/tool-choice
  title: A sampling result keeps to toolChoice
  level: must
  revisions: 2025-11-25..
  requirements: [client-sampling.tool-choice-required, client-sampling.tool-choice-none]
  why: The server's tool loop depends on it.
  fix: Pass the choice on to the model.
  faults: [client-ignores-tool-choice]

- id: client-sampling/unbalanced-refused
  title: A request whose tool results do not match its tool uses gets error -32602
  level: should
  revisions: 2025-11-25
  requirements: [client-sampling.unbalanced-error]
  why: Model providers refuse such a conversation, and the server does not learn why.
  fix: Check that each tool use is followed by a message that holds its result, and only results.
  faults: [client-samples-anything]
