- id: resources.capability-declared
  level: must
  revisions: all
  page: server/resources#capabilities
  text: A server that offers resources declares the resources capability.

- id: resources.list-answered
  level: must
  revisions: modern
  page: server/resources#capabilities
  text: A server that declares resources answers resources/list with those available to the caller, which may be none.

- id: resources.list-same-everywhere
  level: must
  revisions: modern
  page: server/resources#capabilities
  text: For the same credentials, the set of resources does not depend on the connection or on other requests made over it.

- id: resources.list-shape
  level: must
  revisions: all
  page: server/resources#listing-resources
  text: A resources/list result, and each resource in it, has the shape that the schema gives.

- id: resources.uri-valid
  level: must
  revisions: all
  page: server/resources#resource
  text: The uri of a resource or of its contents is a URI, with a scheme.

- id: resources.uri-unique
  level: advice
  revisions: all
  page: server/resources#resource
  text: No two listed resources have the same URI.

- id: resources.size-true
  level: advice
  revisions: all
  page: server/resources#resource
  text: A resource's size, if given, is the number of bytes in its raw content.

- id: resources.read-shape
  level: must
  revisions: all
  page: server/resources#reading-resources
  text: A resources/read result has the shape that the schema gives, where each item has a uri and text or a blob.

- id: resources.listed-readable
  level: advice
  revisions: all
  page: server/resources#reading-resources
  text: A listed resource can be read, unless it is an https one that the client fetches itself.

- id: resources.text-is-text
  level: advice
  revisions: all
  page: server/resources#resource-contents
  text: Only content that really is text is sent as text; binary data goes in a blob.

- id: resources.mime-type-valid
  level: advice
  revisions: all
  page: server/resources#resource-contents
  text: A mimeType, if given, is a well-formed media type.

- id: resources.templates-shape
  level: must
  revisions: all
  page: server/resources#resource-templates
  text: A resources/templates/list result, and each template in it, has the shape that the schema gives.

- id: resources.template-syntax
  level: must
  revisions: all
  page: server/resources#resource-templates
  text: A uriTemplate is a valid RFC 6570 template.

- id: resources.annotations-shape
  level: must
  revisions: all
  page: server/resources#annotations
  earlier:
    2025-03-26: server/resources#data-types
  text: In annotations, audience holds only user and assistant, and priority is a number from 0 to 1.

- id: resources.last-modified
  level: advice
  revisions: 2025-06-18..
  page: server/resources#annotations
  text: The lastModified annotation is an ISO 8601 timestamp.

- id: resources.list-changed
  level: should
  revisions: all
  page: server/resources#list-changed-notification
  text: A server that declares resources.listChanged sends a notification when its resources change, in the modern era to those who subscribed.

- id: resources.list-changed-declared
  level: advice
  revisions: all
  page: server/resources#list-changed-notification
  text: Only a server that declares resources.listChanged sends notifications/resources/list_changed.

- id: resources.https-fetchable
  level: should
  revisions: all
  page: server/resources#common-uri-schemes
  text: The https scheme is used only for resources that the client can fetch from the web by itself.
  unseen: Deciding it takes a fetch from a third party, with whatever access the real client has.

- id: resources.custom-scheme
  level: must
  revisions: 2025-06-18..
  page: server/resources#custom-uri-schemes
  text: A URI with a custom scheme follows RFC 3986.

- id: resources.not-found
  level: must
  revisions: modern
  page: server/resources#error-handling
  text: Reading a resource that does not exist gets error -32602.

- id: resources.not-found-not-empty
  level: must
  revisions: modern
  page: server/resources#error-handling
  text: Reading a resource that does not exist never gets a result with empty contents.

- id: resources.not-found-legacy
  level: should
  revisions: legacy
  page: server/resources#error-handling
  text: Reading a resource that does not exist gets error -32002.

- id: resources.internal-error
  level: should
  revisions: all
  page: server/resources#error-handling
  text: An internal failure while serving a resource is reported as error -32603.
  unseen: No request is sure to make a server fail inside, and an error does not show whether it did.

- id: resources.uri-validated
  level: must
  revisions: all
  page: server/resources#security-considerations
  text: Resource URIs are validated, so a malformed one gets an error.

- id: resources.blob-base64
  level: must
  revisions: all
  page: server/resources#security-considerations
  text: A blob is valid Base64.

- id: resources.access-controlled
  level: should
  revisions: all
  page: server/resources#security-considerations
  text: Sensitive resources have access controls, which are checked before each operation.
  unseen: What is allowed, and to whom, is a policy that the wire does not state.

- id: resources.no-path-traversal
  level: must
  revisions: modern
  page: server/resources#security-considerations
  text: Paths in file URIs are sanitized, so that none reaches outside what the server means to serve.
  unseen: What a server means to serve is not on the wire, and trying it would mean reading files that it does not list.
