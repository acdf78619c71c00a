- id: client-elicitation/result-shape
  title: An elicitation's answer has its shape
  level: must
  revisions: 2025-06-18..
  requirements: [client-elicitation.result-shape, client-mrtr.responses-shape]
  why: The server cannot tell what the user chose.
  fix: Answer with accept, decline or cancel, and with flat content.
  faults: [client-unknown-action]

- id: client-elicitation/content-valid
  title: An accepted form is valid against its schema
  level: should
  revisions: 2025-06-18..
  requirements: [client-elicitation.answer-valid]
  why: The server refuses it after the user has left.
  fix: Validate the content before you send it.
  faults: [client-numbers-as-text, client-sends-titles]

- id: client-elicitation/form
  title: A client that declares elicitation serves a form without `mode`
  level: must
  revisions: 2025-06-18..2025-11-25
  requirements: [client-elicitation.default-mode, client-elicitation.one-mode, client-jsonrpc.request-answered]
  why: Servers leave the mode out.
  fix: Take a missing `mode` for "form".
  faults: [client-needs-mode]

- id: client-elicitation/defaults
  title: A form's defaults are filled in
  level: should
  revisions: 2025-11-25
  requirements: [client-elicitation.defaults]
  why: The user has to type what the server already knows.
  fix: Start each field with its `default`.
  faults: [client-ignores-defaults]

- id: client-elicitation/undeclared-mode
  title: An elicitation in an undeclared mode gets error -32602
  level: must
  revisions: 2025-11-25
  requirements: [client-elicitation.undeclared-mode]
  why: A request to open a URL would be shown as a form.
  fix: Compare `mode` with what you have declared.
  faults: [client-takes-any-mode]

- id: client-elicitation/no-prefetch
  title: The URL of an elicitation is not fetched unasked
  level: must
  revisions: 2025-11-25..
  requirements: [client-elicitation.no-prefetch]
  why: Fetching it can confirm something in the user's name.
  fix: Show the URL, and open it only once the user agrees.
  faults: [client-prefetches-url]

- id: client-elicitation/completion-ignored
  title: An odd or unknown elicitationId does no harm
  level: must
  revisions: 2025-11-25
  requirements: [client-elicitation.complete-unknown-ignored, client-elicitation.elicitation-id-opaque]
  why: Notices can come late, and ids can hold anything.
  fix: Ignore a notice whose id you do not have.
  faults: [client-chokes-on-completion]
