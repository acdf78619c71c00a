- id: client-sampling.capability-declared
  level: must
  revisions: all
  page: client/sampling#capabilities
  text: A client that supports sampling declares it, in the modern era on each request.

- id: client-sampling.tools-declared
  level: must
  revisions: 2025-11-25..
  page: client/sampling#tools-in-sampling
  text: A client that takes tools in sampling declares sampling.tools.

- id: client-sampling.tools-undeclared-error
  level: must
  revisions: 2025-11-25..
  page: schema#createmessagerequestparams
  text: A client without sampling.tools treats a request with tools or toolChoice as an error.

- id: client-sampling.result-shape
  level: must
  revisions: all
  page: client/sampling#creating-messages
  text: A sampling result has the shape that the schema gives, with a role, content and model.

- id: client-sampling.messages-not-retained
  level: should
  revisions: modern
  page: client/sampling#messages
  text: The messages of one sampling request are not kept for the next.
  unseen: What reaches the model is not visible to the server.

- id: client-sampling.tool-meta-preserved
  level: should
  revisions: 2025-11-25..
  page: schema#toolresultcontent
  text: The _meta of tool uses and tool results is kept when they go into later sampling requests.
  unseen: What reaches the model is not visible to the server.

- id: client-sampling.tool-choice-required
  level: must
  revisions: 2025-11-25..
  page: client/sampling#tool-choice-modes
  text: Under the tool choice required, the result uses at least one tool.

- id: client-sampling.tool-choice-none
  level: must
  revisions: 2025-11-25..
  page: client/sampling#tool-choice-modes
  text: Under the tool choice none, the result uses no tool.

- id: client-sampling.max-tokens
  level: must
  revisions: modern
  page: client/sampling#sampling-parameters
  text: No more than maxTokens tokens are sampled.
  unseen: Token counts depend on the model's tokenizer.

- id: client-sampling.hints-in-order
  level: must
  revisions: all
  page: client/sampling#model-hints
  text: Model hints are tried in the order given, and the first match is taken.
  unseen: The server does not know which models the client has.

- id: client-sampling.hints-respected
  level: should
  revisions: all
  page: client/sampling#model-hints
  text: Hints are matched as parts of model names and count for more than the numeric priorities.
  unseen: The server does not know which models the client has.

- id: client-sampling.rejection-error
  level: should
  revisions: legacy
  page: client/sampling#error-handling
  text: A sampling request that the user rejects gets an error, with code -1 at 2025-11-25.

- id: client-sampling.unbalanced-error
  level: should
  revisions: 2025-11-25
  page: client/sampling#error-handling
  text: A request with a missing tool result, or with tool results mixed with other content, gets error -32602.

- id: client-sampling.human-in-loop
  level: should
  revisions: all
  page: client/sampling#user-interaction-model
  text: The user can review, edit and deny a sampling request, and review its result before it is sent.
  unseen: It concerns the user interface.

- id: client-sampling.content-validated
  level: should
  revisions: all
  page: client/sampling#security-considerations
  text: The content of sampling messages from the server is validated.

- id: client-sampling.rate-limited
  level: should
  revisions: all
  page: client/sampling#security-considerations
  text: Sampling requests are rate limited.
  unseen: No rate is specified, so no observed rate is too high.

- id: client-sampling.sensitive-data
  level: must
  revisions: all
  page: client/sampling#security-considerations
  text: Sensitive data in sampling is handled with due care.
  unseen: It names no behaviour that an exchange could contradict.

- id: client-sampling.loop-limit
  level: should
  revisions: 2025-11-25..
  page: client/sampling#security-considerations
  text: A tool loop in sampling has a limit on its rounds.
  unseen: No limit is specified, so no finite run is too long.
