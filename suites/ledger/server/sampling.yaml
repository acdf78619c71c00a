- id: sampling.capability-needed
  level: must
  revisions: 2025-06-18..
  page: basic/patterns/mrtr#server-requirements-basic-workflow
  earlier:
    2025-11-25: basic/lifecycle#operation
  text: Sampling is requested only from a client that declares the sampling capability.

- id: sampling.capability-needed-early
  level: should
  revisions: ..2025-03-26
  page: basic/lifecycle#operation
  text: Sampling is requested only from a client that declares the sampling capability.

- id: sampling.context-declared
  level: should
  revisions: 2025-11-25..
  page: client/sampling#capabilities
  text: The includeContext values thisServer and allServers are not sent to a client without sampling.context.

- id: sampling.context-avoided
  level: should
  revisions: 2025-11-25..
  page: client/sampling#capabilities
  text: The includeContext parameter is left out or set to none.

- id: sampling.tools-declared
  level: must
  revisions: 2025-11-25..
  page: client/sampling#tools-in-sampling
  text: A sampling request has tools or toolChoice only if the client declares sampling.tools.

- id: sampling.request-shape
  level: must
  revisions: all
  page: client/sampling#creating-messages
  text: A sampling request has the shape that the schema gives, with messages and maxTokens.

- id: sampling.message-shape
  level: must
  revisions: all
  page: client/sampling#messages
  text: Each sampling message has the role user or assistant, and content of a type that the revision defines.

- id: sampling.priorities-range
  level: must
  revisions: all
  page: client/sampling#capability-priorities
  text: The cost, speed and intelligence priorities are numbers from 0 to 1.

- id: sampling.tool-results-alone
  level: must
  revisions: 2025-11-25..
  page: client/sampling#tool-result-messages
  text: A user message that has a tool result has nothing but tool results.

- id: sampling.tool-uses-answered
  level: must
  revisions: 2025-11-25..
  page: client/sampling#tool-use-and-result-balance
  text: An assistant message with tool uses is followed at once by a user message with a result for each of them.

- id: sampling.tool-result-id
  level: must
  revisions: 2025-11-25..
  page: client/sampling#tool-use-and-result-balance
  text: The toolUseId of each tool result is the id of an earlier tool use.

- id: sampling.tool-result-conforms
  level: should
  revisions: 2025-11-25..
  page: schema#toolresultcontent
  text: The structuredContent of a tool result in sampling fits that tool's outputSchema, if it has one.

- id: sampling.content-validated
  level: should
  revisions: all
  page: client/sampling#security-considerations
  text: The content of sampling messages from the client is validated.

- id: sampling.sensitive-data
  level: must
  revisions: all
  page: client/sampling#security-considerations
  text: Sensitive data in sampling is handled with due care.
  unseen: It names no behaviour that an exchange could contradict.

- id: sampling.loop-limit
  level: should
  revisions: 2025-11-25..
  page: client/sampling#security-considerations
  text: A tool loop in sampling has a limit on its rounds.
  unseen: No limit is specified, so no finite run is too long.
