- id: client-elicitation.capability-declared
  level: must
  revisions: 2025-06-18..
  page: client/elicitation#capabilities
  text: A client that supports elicitation declares it, in the modern era on each request.

- id: client-elicitation.one-mode
  level: must
  revisions: 2025-11-25..
  page: client/elicitation#capabilities
  text: A client that declares elicitation supports form mode, URL mode or both.

- id: client-elicitation.default-mode
  level: must
  revisions: 2025-11-25..
  page: client/elicitation#elicitation-requests
  text: A request without a mode is treated as form mode.

- id: client-elicitation.defaults
  level: should
  revisions: 2025-11-25..
  page: client/elicitation#requested-schema
  text: A client that supports defaults fills form fields with them beforehand.

- id: client-elicitation.elicitation-id-opaque
  level: must
  revisions: 2025-11-25
  page: client/elicitation#url-mode-elicitation-requests
  text: An elicitationId is treated as opaque, whatever it holds.

- id: client-elicitation.manual-retry
  level: should
  revisions: 2025-11-25..
  page: client/elicitation#url-mode-elicitation-requests
  text: The user can retry or cancel a request that waits on a URL interaction.
  unseen: It concerns the user interface.

- id: client-elicitation.complete-unknown-ignored
  level: must
  revisions: 2025-11-25
  page: client/elicitation#completion-notifications-for-url-mode-elicitation
  text: A completion notification for an unknown or finished elicitation is ignored.

- id: client-elicitation.result-shape
  level: must
  revisions: 2025-06-18..
  page: client/elicitation#response-actions
  text: An elicitation result has the action accept, decline or cancel, and any content has the shape that the schema gives.

- id: client-elicitation.url-no-content
  level: advice
  revisions: 2025-11-25..
  page: client/elicitation#response-actions
  text: The answer to a URL request has no content.

- id: client-elicitation.undeclared-mode
  level: must
  revisions: 2025-11-25
  page: client/elicitation#error-handling
  text: A request in a mode that the client did not declare gets error -32602.

- id: client-elicitation.user-control
  level: must
  revisions: 2025-11-25..
  page: client/elicitation#user-interaction-model
  text: The user sees which server is asking, can review answers before they are sent, and can decline or cancel.
  unseen: It concerns the user interface.

- id: client-elicitation.user-control-early
  level: should
  revisions: 2025-06-18
  page: client/elicitation#user-interaction-model
  text: The user sees which server is asking, can review answers before they are sent, and can decline or cancel.
  unseen: It concerns the user interface.

- id: client-elicitation.approval
  level: should
  revisions: 2025-06-18..
  page: client/elicitation#security-considerations
  text: The user is told what is asked and why, approves it, and can decline at any time.
  unseen: It concerns the user interface.

- id: client-elicitation.rate-limited
  level: should
  revisions: 2025-06-18..2025-11-25
  page: client/elicitation#security-considerations
  text: Elicitation requests are rate limited.
  unseen: No rate is specified, so no observed rate is too high.

- id: client-elicitation.answer-valid
  level: should
  revisions: 2025-06-18..
  page: client/elicitation#form-mode-security
  earlier:
    2025-06-18: client/elicitation#security-considerations
  text: The content of an accepted answer is valid against the requestedSchema.

- id: client-elicitation.no-prefetch
  level: must
  revisions: 2025-11-25..
  page: client/elicitation#safe-url-handling
  text: Neither an elicitation URL nor its metadata is fetched automatically.

- id: client-elicitation.url-consent
  level: must
  revisions: 2025-11-25..
  page: client/elicitation#safe-url-handling
  text: The full URL and its host are shown, and the URL is opened only with the user's consent.
  unseen: It concerns the user interface.

- id: client-elicitation.url-opened-safely
  level: must
  revisions: 2025-11-25..
  page: client/elicitation#safe-url-handling
  text: The URL is opened where neither the client nor the model can read the page or the user's input.
  unseen: It happens in the browser, outside the protocol.

- id: client-elicitation.url-warnings
  level: should
  revisions: 2025-11-25..
  page: client/elicitation#safe-url-handling
  text: The URL's domain is highlighted, suspicious URLs draw a warning, and no other field is made clickable.
  unseen: It concerns the user interface.
