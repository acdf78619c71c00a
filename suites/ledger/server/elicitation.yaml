- id: elicitation.capability-needed
  level: must
  revisions: 2025-06-18..
  page: basic/patterns/mrtr#server-requirements-basic-workflow
  earlier:
    2025-11-25: basic/lifecycle#operation
  text: Elicitation is requested only from a client that declares the elicitation capability.

- id: elicitation.mode-supported
  level: must
  revisions: 2025-11-25..
  page: client/elicitation#capabilities
  text: Only a mode that the client declares is used, where an empty elicitation capability means form alone.

- id: elicitation.request-shape
  level: must
  revisions: 2025-06-18..
  page: client/elicitation#elicitation-requests
  earlier:
    2025-06-18: client/elicitation#creating-elicitation-requests
  text: An elicitation request has a message and the shape that the schema gives for its mode.

- id: elicitation.form-request
  level: must
  revisions: 2025-11-25..
  page: client/elicitation#form-mode-elicitation-requests
  text: A form request has a requestedSchema, and its mode is form or left out.

- id: elicitation.flat-schema
  level: must
  revisions: 2025-06-18..
  page: client/elicitation#requested-schema
  earlier:
    2025-06-18: client/elicitation#request-schema
  text: A requestedSchema is a flat object of strings, numbers, booleans and enums, with multi-select enums from 2025-11-25.

- id: elicitation.string-formats
  level: must
  revisions: 2025-06-18..
  page: client/elicitation#requested-schema
  earlier:
    2025-06-18: client/elicitation#request-schema
  text: The format of a requested string, if any, is email, uri, date or date-time.

- id: elicitation.url-request
  level: must
  revisions: 2025-11-25..
  page: client/elicitation#url-mode-elicitation-requests
  text: A URL request has the mode url, a message and a valid URL.

- id: elicitation.elicitation-id
  level: must
  revisions: 2025-11-25
  page: client/elicitation#url-mode-elicitation-requests
  text: A URL request has an elicitationId that is unique within the server.

- id: elicitation.complete-to-initiator
  level: must
  revisions: 2025-11-25
  page: client/elicitation#completion-notifications-for-url-mode-elicitation
  text: A notifications/elicitation/complete goes only to the client whose request began the elicitation.

- id: elicitation.complete-names-id
  level: must
  revisions: 2025-11-25
  page: client/elicitation#completion-notifications-for-url-mode-elicitation
  text: A notifications/elicitation/complete has the elicitationId of the original request.

- id: elicitation.required-error-only
  level: must
  revisions: 2025-11-25
  page: client/elicitation#url-elicitation-required-error
  text: Error -32042 is used when a request has to wait for a URL elicitation, and for nothing else.

- id: elicitation.required-error-shape
  level: must
  revisions: 2025-11-25
  page: client/elicitation#url-elicitation-required-error
  text: Error -32042 lists the needed elicitations in data.elicitations, each in URL mode and with an elicitationId.

- id: elicitation.refusal-handled-legacy
  level: advice
  revisions: 2025-06-18..2025-11-25
  page: client/elicitation#response-actions
  text: The server still finishes the request when the user declines or cancels.

- id: elicitation.refusal-handled
  level: must
  revisions: modern
  page: client/elicitation#error-handling
  text: The server copes when the user declines or cancels, or the client fails to process the elicitation.

- id: elicitation.no-secrets-in-forms
  level: must
  revisions: 2025-11-25..
  page: client/elicitation#user-interaction-model
  text: Passwords, API keys, access tokens and payment credentials are asked for in URL mode, never in a form.

- id: elicitation.no-sensitive-requests
  level: must
  revisions: 2025-06-18
  page: client/elicitation#user-interaction-model
  text: Elicitation is not used to ask for sensitive information.

- id: elicitation.bound-to-user
  level: must
  revisions: 2025-11-25..
  page: client/elicitation#security-considerations
  text: An elicitation is tied to the client and user that it was sent to, so nobody else can answer it.

- id: elicitation.answer-validated
  level: should
  revisions: 2025-06-18..
  page: client/elicitation#form-mode-security
  earlier:
    2025-06-18: client/elicitation#security-considerations
  text: An accepted answer is checked against the requestedSchema.

- id: elicitation.state-per-user
  level: must
  revisions: 2025-11-25..
  page: client/elicitation#statefulness
  text: Stored elicitation state is protected and tied to a user, identified by MCP authorization where possible and never by a session id alone.
  unseen: Storage is internal to the implementation.

- id: elicitation.not-for-own-authorization
  level: must
  revisions: 2025-11-25..
  page: client/elicitation#url-mode-elicitation-for-oauth-flows
  text: URL elicitation is not used to authorize users to the MCP server itself.
  unseen: It happens in the browser, outside the protocol.

- id: elicitation.third-party-credentials-kept
  level: must
  revisions: 2025-11-25..
  page: client/elicitation#understanding-the-distinction
  text: Third-party credentials, which the user grants to the server directly, never pass to or through the client.
  unseen: They are issued outside the protocol, so a peer cannot recognise them.

- id: elicitation.no-credential-passthrough
  level: must
  revisions: 2025-11-25..
  page: client/elicitation#understanding-the-distinction
  text: The client's credentials are not used with a third-party service.
  unseen: Traffic to third parties is not visible to the peer.

- id: elicitation.url-no-user-data
  level: must
  revisions: 2025-11-25..
  page: client/elicitation#safe-url-handling
  text: An elicitation URL holds no credentials or personal data of the user.

- id: elicitation.url-not-preauthenticated
  level: must
  revisions: 2025-11-25..
  page: client/elicitation#safe-url-handling
  text: An elicitation URL does not by itself give access to a protected resource.
  unseen: It happens in the browser, outside the protocol.

- id: elicitation.form-no-links
  level: should
  revisions: 2025-11-25..
  page: client/elicitation#safe-url-handling
  text: No field of a form request holds a URL that is meant to be clicked.

- id: elicitation.url-https
  level: should
  revisions: 2025-11-25..
  page: client/elicitation#safe-url-handling
  text: An elicitation URL uses HTTPS, except in development.

- id: elicitation.identity-verified
  level: must
  revisions: 2025-11-25..
  page: client/elicitation#identifying-the-user
  text: What a client says about who the user is counts only once the server has verified it, preferably by authorization.
  unseen: The wire does not show which answers the server takes as identity.

- id: elicitation.same-user
  level: must
  revisions: 2025-11-25..
  page: client/elicitation#phishing
  text: The server verifies that whoever opens the URL is the user who began the elicitation, even if the URL was altered.
  unseen: It happens in the browser, outside the protocol.
