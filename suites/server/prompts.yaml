- id: prompts/list-answered
  title: A server that declares prompts answers prompts/list
  level: must
  revisions: modern
  needs: [prompts]
  requirements: [prompts.list-answered]
  why: Clients ask for the list as soon as they see the capability.
  fix: Answer with the prompts that the caller may use, even if there are none, or drop the capability.
  faults: [lists-fail]

- id: prompts/list-shape
  title: Each page of prompts has the shape that the schema gives
  level: must
  requirements: [prompts.list-shape]
  why: Clients that validate the list drop all prompts over one bad entry.
  fix: Give each prompt a name, and list its arguments as an array of named objects.
  faults: [prompt-arguments-as-object]

- id: prompts/list-same-everywhere
  title: The set of prompts does not depend on the connection or on earlier requests
  level: must
  revisions: modern
  needs: [prompts]
  requirements: [prompts.list-same-everywhere]
  why: Lists are cached and shared, and the next request may take another connection.
  fix: Derive the list from the caller's credentials and the server's own state only.
  faults: [prompt-list-alternates]

- id: prompts/name-unique
  title: No prompt name is listed twice
  level: advice
  needs: [prompts]
  once: true
  requirements: [prompts.name-unique]
  why: Only one prompt can be got by a name.
  fix: List each name once, over all pages.
  faults: [pages-overlap]

- id: prompts/get-shape
  title: A prompt has the shape that the schema gives
  level: must
  requirements: [prompts.get-shape]
  why: Clients that validate the result throw it away.
  fix: Send messages, each with the role user or assistant and with content.
  faults: [prompt-with-system-role]

- id: prompts/content-blocks
  title: The content of a prompt message is one block of a type that the revision defines
  level: must
  requirements: [prompts.get-shape, prompts.embedded-resource, resources.annotations-shape]
  why: One block that a client cannot read fails the whole prompt.
  fix: Send one block a message, not a string or an array, with its required members.
  faults: [prompt-content-as-array]

- id: prompts/content-encoding
  title: Images, audio and blobs in a prompt are Base64 with a valid MIME type
  level: must
  requirements: [prompts.image-content, prompts.audio-content, prompts.embedded-resource]
  why: Clients cannot pass anything else on to a model.
  fix: Send padded standard Base64, and a type such as image/png.
  faults: [image-as-data-uri, mime-type-as-extension]

- id: prompts/embedded-mime-type
  title: A resource embedded in a prompt has a MIME type
  level: must
  requirements: [prompts.embedded-mime-type]
  why: The client has nothing else to tell it what the content is.
  fix: Set mimeType on the resource.
  faults: [embedded-without-mime-type]

- id: prompts/listed-gettable
  title: A listed prompt that requires no argument can be got
  level: advice
  needs: [prompts]
  once: true
  requirements: [prompts.listed-gettable]
  why: Users pick prompts from the list, and fill in only what is marked as required.
  fix: Serve the prompt, and mark each argument that it needs as required.
  faults: [listed-prompt-unknown]

- id: prompts/unknown-prompt
  title: Getting a prompt that does not exist gets error -32602
  level: should
  needs: [prompts]
  requirements: [prompts.unknown-prompt]
  why: Any other code tells the client that the server is at fault.
  fix: Answer with error -32602.
  faults: [invalid-params-as-internal]
  steps:
    - request: prompts/get
      params: {name: '${nonexistent}-prompt'}
      expect: {error: -32602}

- id: prompts/missing-argument
  title: Getting a prompt without a required argument gets error -32602
  level: should
  needs: [prompts]
  requirements: [prompts.missing-argument]
  why: Otherwise the model gets a prompt with a hole in it, or the user an error that blames the server.
  fix: Check the required arguments first, and answer with error -32602.
  faults: [prompt-arguments-unchecked, invalid-params-as-internal]

- id: prompts/arguments-validated
  title: A prompt request with no name, or with arguments that are not strings, is refused
  level: should
  needs: [prompts]
  disruptive: true
  requirements: [prompts.arguments-validated]
  why: Such a value ends up in the prompt as nonsense.
  fix: Check that arguments is an object of strings, and answer with error -32602.
  faults: [prompt-arguments-unchecked]
