- id: prompts.capability-declared
  level: must
  revisions: all
  page: server/prompts#capabilities
  text: A server that offers prompts declares the prompts capability.

- id: prompts.list-answered
  level: must
  revisions: modern
  page: server/prompts#capabilities
  text: A server that declares prompts answers prompts/list with those available to the caller, which may be none.

- id: prompts.list-same-everywhere
  level: must
  revisions: modern
  page: server/prompts#capabilities
  text: For the same credentials, the set of prompts does not depend on the connection or on other requests made over it.

- id: prompts.list-shape
  level: must
  revisions: all
  page: server/prompts#listing-prompts
  text: A prompts/list result, and each prompt in it, has the shape that the schema gives.

- id: prompts.name-unique
  level: advice
  revisions: all
  page: server/prompts#prompt
  text: No two prompts have the same name.

- id: prompts.get-shape
  level: must
  revisions: all
  page: server/prompts#getting-a-prompt
  text: A prompts/get result has the shape that the schema gives, where each message has the role user or assistant and one content block.

- id: prompts.listed-gettable
  level: advice
  revisions: all
  page: server/prompts#getting-a-prompt
  text: A listed prompt is not reported as unknown, and needs no argument that it does not mark as required.

- id: prompts.list-changed
  level: should
  revisions: all
  page: server/prompts#list-changed-notification
  text: A server that declares prompts.listChanged sends a notification when its prompts change, in the modern era to those who subscribed.

- id: prompts.list-changed-declared
  level: advice
  revisions: all
  page: server/prompts#list-changed-notification
  text: Only a server that declares prompts.listChanged sends notifications/prompts/list_changed.

- id: prompts.image-content
  level: must
  revisions: all
  page: server/prompts#image-content
  text: An image in a prompt has Base64 data and a valid MIME type.

- id: prompts.audio-content
  level: must
  revisions: 2025-03-26..
  page: server/prompts#audio-content
  text: Audio in a prompt has Base64 data and a valid MIME type.

- id: prompts.embedded-resource
  level: must
  revisions: all
  page: server/prompts#embedded-resources
  text: A resource embedded in a prompt has a valid URI and either text or a Base64 blob.

- id: prompts.embedded-mime-type
  level: must
  revisions: all
  page: server/prompts#embedded-resources
  text: A resource embedded in a prompt has a MIME type, although the schema makes it optional.

- id: prompts.unknown-prompt
  level: should
  revisions: all
  page: server/prompts#error-handling
  text: Getting a prompt that does not exist gets error -32602.

- id: prompts.missing-argument
  level: should
  revisions: all
  page: server/prompts#error-handling
  text: Getting a prompt without one of its required arguments gets error -32602.

- id: prompts.internal-error
  level: should
  revisions: all
  page: server/prompts#error-handling
  text: An internal failure while serving a prompt is reported as error -32603.
  unseen: No request is sure to make a server fail inside, and an error does not show whether it did.

- id: prompts.arguments-validated
  level: should
  revisions: all
  page: server/prompts#implementation-considerations
  text: Prompt arguments are validated before use, so a value that is not a string is refused.

- id: prompts.capabilities-respected
  level: should
  revisions: all
  page: server/prompts#implementation-considerations
  text: Prompt messages are exchanged only as far as the declared capabilities allow.

- id: prompts.injection-guarded
  level: must
  revisions: all
  page: server/prompts#security
  text: Prompt inputs and outputs are checked against injection and unauthorized access to resources.
  unseen: The wire does not show which text would be an injection or which access is unauthorized.
