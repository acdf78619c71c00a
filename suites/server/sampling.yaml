- id: sampling/request-shape
  title: A sampling request is well formed
  level: must
  requirements: [sampling.request-shape, sampling.message-shape, sampling.priorities-range, mrtr.request-kinds]
  why: Clients validate it before a model sees it.
  fix: Send maxTokens, and messages from the user or the assistant with content that the revision defines.
  faults: [sampling-unbounded, sampling-system-role, sampling-priority-high]

- id: sampling/declared
  title: Sampling, and its tools, are used only if declared
  level: must
  revisions: 2025-06-18..
  provoked_by: [mrtr/missing-capability, elicitation/unable-client]
  requirements: [sampling.capability-needed, sampling.tools-declared, mrtr.declared-only, era.negotiated-capabilities]
  why: A client without it can only fail the call.
  fix: Check the client's sampling capability first, and sampling.tools before offering tools.
  faults: [input-capabilities-assumed, sampling-tools-assumed]

- id: sampling/declared-early
  title: Sampling is used only if declared
  level: should
  revisions: ..2025-03-26
  provoked_by: [elicitation/unable-client]
  requirements: [sampling.capability-needed-early, era.negotiated-capabilities-early]
  why: A client without it can only fail the call.
  fix: Check the client's sampling capability first.
  faults: [input-capabilities-assumed]

- id: sampling/context-avoided
  title: Sampling does not ask for servers' context
  level: should
  revisions: 2025-11-25..
  requirements: [sampling.context-avoided, sampling.context-declared]
  why: These values are deprecated, and need a capability that few clients have.
  fix: Leave includeContext out, and put the context in the messages.
  faults: [sampling-all-context]

- id: sampling/tool-results-alone
  title: A message with tool results has nothing else
  level: must
  revisions: 2025-11-25..
  requirements: [sampling.tool-results-alone]
  why: Some model APIs give tool results a role of their own.
  fix: Move other content to a later message.
  faults: [tool-result-with-text]
  reference: [elicitation-rich]

- id: sampling/tool-uses-answered
  title: Each tool use is followed by its result
  level: must
  revisions: 2025-11-25..
  requirements: [sampling.tool-uses-answered, sampling.tool-result-id]
  why: Model APIs refuse a history in which they do not pair up.
  fix: Follow tool uses at once with a user message that has a result for each id.
  faults: [tool-use-unanswered, tool-result-unasked]
  reference: [elicitation-rich]

- id: sampling/tool-result-conforms
  title: A tool result in sampling fits the tool's outputSchema
  level: should
  revisions: 2025-11-25..
  requirements: [sampling.tool-result-conforms]
  why: The model was told to expect that schema.
  fix: Make structuredContent fit, or correct the schema.
  faults: [tool-result-nonconforming]
  reference: [elicitation-rich]
