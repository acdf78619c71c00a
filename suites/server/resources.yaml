- id: resources/list-answered
  title: A server that declares resources answers resources/list
  level: must
  revisions: modern
  needs: [resources]
  requirements: [resources.list-answered]
  why: Clients ask for the list as soon as they see the capability.
  fix: Answer with the resources that the caller may use, even if there are none, or drop the capability.
  faults: [lists-fail]

- id: resources/list-shape
  title: Each page of resources has the shape that the schema gives
  level: must
  requirements: [resources.list-shape, resources.annotations-shape]
  why: Clients that validate the list drop all resources over one bad entry.
  fix: Give each resource a uri and a name, and each optional member its proper type or leave it out.
  faults: [resource-without-name, resource-audience-unknown]

- id: resources/templates-shape
  title: Each page of resource templates has the shape that the schema gives
  level: must
  requirements: [resources.templates-shape]
  why: Clients that validate the list drop all templates over one bad entry.
  fix: Send resourceTemplates, each with a uriTemplate and a name.
  faults: [template-without-uri]

- id: resources/read-shape
  title: The result of a read has the shape that the schema gives
  level: must
  requirements: [resources.read-shape]
  why: Clients that validate the result throw it away.
  fix: Send a contents array whose items each have a uri, and text or a blob.
  faults: [contents-without-uri, contents-without-body]

- id: resources/list-same-everywhere
  title: The set of resources does not depend on the connection or on earlier requests
  level: must
  revisions: modern
  needs: [resources]
  requirements: [resources.list-same-everywhere]
  why: Lists are cached and shared, and the next request may take another connection.
  fix: Derive the list from the caller's credentials and the server's own state only.
  faults: [resource-list-alternates]

- id: resources/uri-syntax
  title: The URI of a resource follows RFC 3986
  level: must
  requirements: [resources.uri-valid, resources.custom-scheme, prompts.embedded-resource]
  why: Clients that parse it refuse the whole message, or ask for another URI than was meant.
  fix: Start with a scheme, and percent-encode spaces and characters beyond ASCII.
  faults: [resource-uri-without-scheme, resource-uri-with-space]

- id: resources/uri-unique
  title: No resource or template is listed twice
  level: advice
  needs: [resources]
  once: true
  requirements: [resources.uri-unique]
  why: A URI can stand for one resource only.
  fix: List each URI once, over all pages.
  faults: [pages-overlap]

- id: resources/template-syntax
  title: A uriTemplate follows RFC 6570
  level: must
  requirements: [resources.template-syntax]
  why: Clients cannot expand any other syntax.
  fix: Write variables as {name}, with letters, digits and underscores in the name.
  faults: [template-unclosed]

- id: resources/blob-base64
  title: A blob is Base64
  level: must
  requirements: [resources.blob-base64]
  why: Clients fail to decode anything else.
  fix: Send padded standard Base64 with no line breaks.
  faults: [blob-not-base64]

- id: resources/mime-type
  title: A mimeType is a well-formed media type
  level: advice
  requirements: [resources.mime-type-valid]
  why: Clients choose how to show content by its type.
  fix: Write type/subtype, such as text/plain.
  faults: [mime-type-as-extension]

- id: resources/last-modified
  title: The lastModified annotation is an ISO 8601 timestamp
  level: advice
  revisions: 2025-06-18..
  requirements: [resources.last-modified]
  why: Some clients refuse a message with any other.
  fix: Write it like 2025-01-12T15:00:58Z.
  faults: [last-modified-in-words]

- id: resources/size
  title: A resource's size is the number of its bytes
  level: advice
  needs: [resources]
  once: true
  requirements: [resources.size-true]
  why: Clients decide by it whether the content fits the model's context.
  fix: Count the bytes before any Base64 encoding, or leave size out.
  faults: [resource-size-wrong]

- id: resources/listed-readable
  title: A listed resource can be read
  level: advice
  needs: [resources]
  requirements: [resources.listed-readable]
  why: Users pick resources from the list.
  fix: Serve the resource, or take it off the list.
  faults: [listed-resource-unreadable]

- id: resources/not-found
  title: Reading a resource that does not exist gets error -32602
  level: must
  revisions: modern
  needs: [resources]
  requirements: [resources.not-found, resources.not-found-not-empty]
  why: Clients must be able to tell a missing resource from an empty one and from a failure.
  fix: Answer with error -32602; -32002 belongs to the legacy era.
  faults: [not-found-code-of-other-era, missing-resource-is-empty, missing-instance-is-internal]

- id: resources/not-found-legacy
  title: Reading a resource that does not exist gets error -32002
  level: should
  revisions: legacy
  needs: [resources]
  requirements: [resources.not-found-legacy]
  why: Clients of these revisions know a missing resource by that code.
  fix: Answer with error -32002 before 2026-07-28.
  faults: [not-found-code-of-other-era]

- id: resources/not-found-told
  title: A missing resource is not passed off as empty, or as some other failure
  level: should
  revisions: legacy
  needs: [resources]
  requirements: [resources.not-found-legacy]
  why: Clients must be able to tell a missing resource from an empty one and from a failure.
  fix: Answer with error -32002 before 2026-07-28.
  faults: [missing-resource-is-empty]

- id: resources/uri-validated
  title: A read with a missing or malformed URI is refused
  level: must
  needs: [resources]
  disruptive: true
  requirements: [resources.uri-validated]
  why: A server that guesses may give out something that was not asked for.
  fix: Parse the URI first, and answer with error -32602.
  faults: [malformed-uri-accepted]
