- id: client-prompts.request-shape
  level: must
  revisions: all
  page: server/prompts#getting-a-prompt
  text: A prompts/list or prompts/get request has the shape that the schema gives, with strings as argument values.

- id: client-prompts.capabilities-respected
  level: should
  revisions: all
  page: server/prompts#implementation-considerations
  text: Prompt messages are exchanged only as far as the declared capabilities allow.

- id: client-prompts.follows-pages
  level: should
  revisions: all
  page: server/prompts#implementation-considerations
  text: The client follows nextCursor through a prompt list of several pages.

- id: client-prompts.injection-guarded
  level: must
  revisions: all
  page: server/prompts#security
  text: Prompt inputs and outputs are checked against injection and unauthorized access to resources.
  unseen: The wire does not show which text would be an injection or which access is unauthorized.
