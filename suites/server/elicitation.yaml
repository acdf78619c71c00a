- id: elicitation/request-shape
  title: An elicitation is well formed, and its form is flat
  level: must
  revisions: 2025-06-18..
  requirements: [elicitation.request-shape, elicitation.form-request, elicitation.flat-schema, elicitation.string-formats, elicitation.url-request, mrtr.request-kinds]
  why: Clients can draw only the listed kinds of field.
  fix: Send a message, and a url or a requestedSchema of strings, numbers, booleans and enums.
  faults: [form-nested, form-unknown-format, elicitation-without-message]

- id: elicitation/declared
  title: Elicitation uses only the modes that the client declares
  level: must
  revisions: 2025-06-18..
  provoked_by: [mrtr/missing-capability, elicitation/unable-client]
  requirements: [elicitation.capability-needed, elicitation.mode-supported, mrtr.declared-only, era.negotiated-capabilities]
  why: A client without it can only fail the call.
  fix: Check the client's elicitation capability first; an empty one means forms alone.
  faults: [input-capabilities-assumed, url-mode-assumed]

- id: elicitation/unable-client
  title: A client without capabilities still gets a response
  level: advice
  revisions: legacy
  requirements: [era.negotiated-capabilities, era.negotiated-capabilities-early]
  why: Many clients offer no elicitation, sampling or roots.
  fix: Do without the input, or fail the request with a clear message.
  faults: [unable-client-unanswered]

- id: elicitation/no-secrets-in-forms
  title: A form asks for no password or key
  level: must
  revisions: 2025-06-18..
  requirements: [elicitation.no-secrets-in-forms, elicitation.no-sensitive-requests]
  why: What is typed into a form passes through the client, and may reach a model or a log.
  fix: Collect credentials on a page of your own, by URL mode.
  faults: [form-asks-password]

- id: elicitation/form-no-links
  title: A form holds no link to click
  level: should
  revisions: 2025-11-25..
  requirements: [elicitation.form-no-links]
  why: Clients guard a visit only in URL mode.
  fix: Use URL mode to send the user to a page.
  faults: [form-with-link]

- id: elicitation/url-valid
  title: The url of an elicitation is a URL
  level: must
  revisions: 2025-11-25..
  requirements: [elicitation.url-request]
  why: The client has to show it and open it.
  fix: Send an absolute URL.
  faults: [elicitation-url-relative]

- id: elicitation/url-https
  title: The url of an elicitation uses HTTPS
  level: should
  revisions: 2025-11-25..
  requirements: [elicitation.url-https]
  why: Users enter secrets on such pages.
  fix: Use HTTPS for all but local addresses.
  faults: [elicitation-url-plain]

- id: elicitation/url-no-credentials
  title: The url of an elicitation holds no credential
  level: must
  revisions: 2025-11-25..
  requirements: [elicitation.url-no-user-data]
  why: The client sees the URL, and could act as the user.
  fix: Put only an opaque id in the URL, and have the user sign in on the page.
  faults: [elicitation-url-token]

- id: elicitation/id-unique
  title: Each URL elicitation has an id of its own
  level: must
  revisions: 2025-11-25
  requirements: [elicitation.elicitation-id]
  why: The client could not tell which one is complete.
  fix: Make a new elicitationId for each elicitation.
  faults: [elicitation-id-reused]

- id: elicitation/complete-names-id
  title: A completion names an elicitation that this client was sent
  level: must
  revisions: 2025-11-25
  requirements: [elicitation.complete-names-id, elicitation.complete-to-initiator]
  why: The client goes on waiting, or learns of the business of another.
  fix: Send the original elicitationId, on the initiating client's session only.
  faults: [elicitation-completes-unknown]
  reference: [elicitation-url-required]

- id: elicitation/required-error
  title: Error -32042 lists URL elicitations
  level: must
  revisions: 2025-11-25
  requirements: [elicitation.required-error-shape, elicitation.required-error-only]
  why: The client has nothing to show the user otherwise.
  fix: List each needed visit in data.elicitations, and use another code for other failures.
  faults: [elicitation-list-malformed]
  reference: [elicitation-url-required]

- id: elicitation/refusal-handled
  title: A declined or cancelled elicitation is handled
  level: must
  revisions: modern
  requirements: [elicitation.refusal-handled]
  why: Users often say no.
  fix: Look at the action before you read the content.
  faults: [decline-crashes]

- id: elicitation/refusal-handled-legacy
  title: A declined, cancelled or failed elicitation is handled
  level: advice
  revisions: 2025-06-18..2025-11-25
  once: true
  requirements: [elicitation.refusal-handled-legacy]
  why: Users often say no.
  fix: Look at the action before you read the content.
  faults: [decline-crashes]

- id: elicitation/answer-validated
  title: An accepted form is checked against its schema
  level: should
  revisions: 2025-06-18..
  requirements: [elicitation.answer-validated]
  why: A client need not enforce the schema.
  fix: Validate the content against the requestedSchema before you use it.
  faults: [form-unvalidated]
