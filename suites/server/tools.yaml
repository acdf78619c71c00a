- id: tools/list-answered
  title: A server that declares tools answers tools/list
  level: must
  revisions: modern
  needs: [tools]
  requirements: [tools.list-answered]
  why: Clients ask for the list as soon as they see the capability.
  fix: Answer with the tools that the caller may use, even if there are none, or drop the capability.
  faults: [lists-fail]

- id: tools/list-shape
  title: Each page of tools has the shape that the schema gives
  level: must
  requirements: [tools.list-shape]
  why: Clients that validate the list drop all tools over one bad entry.
  fix: Give each tool a string name, and each optional member its proper type or leave it out.
  faults: [tool-without-name, tool-hint-as-string, tools-as-object]

- id: tools/list-same-everywhere
  title: The set of tools does not depend on the connection or on earlier requests
  level: must
  revisions: modern
  needs: [tools]
  requirements: [tools.list-same-everywhere]
  why: Lists are cached and shared, and the next request may take another connection.
  fix: Derive the list from the caller's credentials and the server's own state only.
  faults: [tool-list-alternates]

- id: tools/list-unmoved-by-calls
  title: Calling a tool does not change the set of tools on that connection
  level: must
  revisions: modern
  transports: [stdio]
  needs: [tools]
  requirements: [tools.list-same-everywhere]
  why: A process serves unrelated conversations, and one would change the tools of all the others.
  fix: Keep what a call unlocks in a handle that later calls pass, not in the list.
  faults: [tool-appears-after-call]

- id: tools/list-order
  title: An unchanged set of tools keeps its order
  level: should
  revisions: modern
  needs: [tools]
  requirements: [tools.list-order]
  why: Each new order spoils the prompt cache of the model that gets the list.
  fix: Sort the tools, or keep them in the order of registration.
  faults: [tools-rotate]

- id: tools/name-format
  title: A tool name is 1 to 128 letters, digits, underscores, hyphens and dots
  level: should
  revisions: 2025-11-25..
  requirements: [tools.name-length, tools.name-characters]
  why: Model APIs refuse a request that holds any other name.
  fix: Rename the tool, and put the readable name in title.
  faults: [tool-name-with-space, tool-name-too-long, tool-name-empty]

- id: tools/name-unique
  title: No tool name is listed twice
  level: should
  revisions: 2025-11-25..
  needs: [tools]
  requirements: [tools.name-unique, pagination.cursor-continues]
  why: Only one tool can be called by a name, and model APIs refuse repeated ones.
  fix: List each name once, over all pages.
  faults: [tool-listed-twice, pages-overlap]

- id: tools/name-unique-early
  title: No tool name is listed twice on older revisions
  level: advice
  revisions: ..2025-06-18
  needs: [tools]
  once: true
  requirements: [tools.name-unique-early]
  why: Only one tool can be called by a name.
  fix: List each name once, over all pages.
  faults: [tool-listed-twice]

- id: tools/name-case-sensitive
  title: A tool is not found under a name in another case
  level: should
  revisions: 2025-11-25..
  needs: [callable-tool]
  requirements: [tools.name-case-sensitive]
  why: A policy that bars a tool by its name could be got round.
  fix: Look tools up by their exact name.
  faults: [tool-names-ignore-case]

- id: tools/described
  title: Each tool has a description
  level: advice
  requirements: [tools.description]
  why: A model chooses tools by their descriptions.
  fix: Say in a sentence what the tool does and when to use it.
  faults: [tool-undescribed]

- id: tools/listed-callable
  title: A valid call of a listed tool is neither called unknown nor met with an internal error
  level: advice
  needs: [callable-tool]
  requirements: [tools.listed-tool-callable]
  why: The model never sees a protocol error, so it cannot try something else.
  fix: Serve every listed tool, and report a failure inside it as a result with isError.
  faults: [tool-failure-as-error, listed-tool-unknown]

- id: tools/arguments-optional
  title: A tool that requires nothing can be called without arguments
  level: advice
  needs: [callable-tool]
  once: true
  requirements: [tools.arguments-optional]
  why: The member is optional, and several clients leave it out.
  fix: Treat missing arguments as an empty object.
  faults: [tool-arguments-required]

- id: tools/unknown-tool
  title: A call of a tool that does not exist is not reported as a success
  level: should
  needs: [tools]
  requirements: [tools.execution-error-in-result]
  why: The model goes on as if the work had been done.
  fix: Answer with error -32602.
  faults: [unknown-tool-succeeds, unknown-tool-unanswered]

- id: tools/unknown-tool-error
  title: A call of a tool that does not exist gets a JSON-RPC error
  level: advice
  needs: [tools]
  once: true
  requirements: [tools.unknown-tool]
  why: A client that sees isError does not learn that its list is out of date.
  fix: Answer with error -32602, not with a result.
  faults: [unknown-tool-in-result]

- id: tools/malformed-call
  title: A call with no name, or with arguments that are not an object, is refused
  level: must
  needs: [tools]
  disruptive: true
  requirements: [tools.inputs-validated]
  why: A tool must not run on input that nobody has checked.
  fix: Check the parameters of tools/call first, and answer with error -32602.
  faults: [string-arguments-accepted, nameless-call-succeeds]

- id: tools/malformed-call-code
  title: A malformed call is reported as the caller's mistake
  level: advice
  provoked_by: [tools/malformed-call]
  requirements: [tools.malformed-call]
  why: An internal error makes the client try again, and isError sends the model looking for a fault of its own.
  fix: Answer with error -32602.
  faults: [invalid-params-as-internal]

- id: tools/arguments-validated
  title: Arguments that break the inputSchema are refused
  level: must
  needs: [callable-tool]
  requirements: [tools.inputs-validated, schema.default-dialect, schema.declared-dialect]
  why: Models send wrong arguments, and only a refusal lets them correct one.
  fix: Validate arguments against the advertised schema before the tool runs, and report a failure with isError.
  faults: [tool-arguments-unchecked, tool-bounds-unchecked, tool-patterns-unchecked]

- id: tools/invalid-arguments-in-result
  title: Invalid arguments are reported in a result with isError
  level: advice
  revisions: 2025-11-25..
  needs: [callable-tool]
  once: true
  requirements: [tools.invalid-arguments-in-result]
  why: Clients show such a result to the model, which can then correct the call.
  fix: Return what is wrong as text in a result with isError, not as error -32602.
  faults: [invalid-arguments-as-error]

- id: tools/result-shape
  title: A tool result has the shape that the schema gives
  level: must
  requirements: [tools.result-shape, tools.structured-is-object]
  why: Clients that validate the result throw it away.
  fix: Send a content array, a boolean isError if any, and before 2026-07-28 only an object as structuredContent.
  faults: [tool-result-without-content, is-error-as-string, structured-as-string]

- id: tools/content-blocks
  title: Each content block has a type that the revision defines, and that type's shape
  level: must
  requirements: [tools.result-shape, resources.annotations-shape]
  why: One block that a client cannot read fails the whole result.
  fix: Send audio from 2025-03-26 and resource links from 2025-06-18 only, each block with its required members.
  faults: [block-of-unknown-type, block-priority-too-high, link-on-old-revision]

- id: tools/content-base64
  title: Images, audio and blobs in a tool result are Base64
  level: must
  requirements: [tools.content-base64]
  why: Clients fail to decode anything else.
  fix: Send padded standard Base64, with no line breaks and no data URI prefix.
  faults: [image-as-data-uri]

- id: tools/embedded-needs-resources
  title: A server that embeds resources declares the resources capability
  level: should
  revisions: 2025-06-18..
  requirements: [tools.embedded-needs-resources]
  why: A client may want to read an embedded resource again.
  fix: Declare and serve resources, or send the content as a text or image block.
  faults: [resources-capability-hidden]

- id: tools/structured-present
  title: A tool with an outputSchema returns structuredContent
  level: must
  revisions: 2025-06-18..
  requirements: [tools.structured-present]
  why: SDK clients turn such a result into an error.
  fix: Add structuredContent to every successful result, or drop the outputSchema.
  faults: [structured-content-missing]

- id: tools/structured-conforms
  title: The structuredContent is valid against the tool's outputSchema
  level: must
  revisions: 2025-06-18..
  requirements: [tools.structured-conforms]
  why: SDK clients validate it, and turn a mismatch into an error.
  fix: Make the result and the schema agree.
  faults: [structured-content-mistyped]

- id: tools/structured-as-text
  title: The structuredContent is also given as JSON in a text block
  level: should
  revisions: 2025-06-18..
  requirements: [tools.structured-as-text]
  why: Many clients show the model only the content blocks.
  fix: Add a text block that holds the same JSON.
  faults: [structured-content-alone]
