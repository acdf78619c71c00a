- id: oauth.conforms
  level: should
  revisions: 2025-03-26..
  page: basic/authorization#protocol-requirements
  text: Authorization over HTTP, where there is any, follows MCP's OAuth profile.

- id: oauth.other-transports
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#protocol-requirements
  text: Authorization over a custom transport follows that protocol's established security practice.
  unseen: Only the standard transports can be observed.

- id: oauth.unauthorized-401
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#error-handling
  text: A request that needs authorization and has no token gets status 401.

- id: oauth.forbidden-403
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#error-handling
  text: A valid token that lacks the scope or permission for a request gets status 403.

- id: oauth.malformed-400
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#error-handling
  text: A malformed authorization request gets status 400, though a malformed token counts as invalid and gets 401.

- id: oauth.challenge
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#token-handling
  text: A 401 has a well-formed WWW-Authenticate header with a Bearer challenge.

- id: oauth.challenge-invalid-token
  level: should
  revisions: 2025-03-26..
  page: basic/authorization#token-handling
  text: The challenge to a token that was refused has the error invalid_token.

- id: oauth.challenge-no-error
  level: should
  revisions: 2025-03-26..
  page: basic/authorization#token-handling
  text: The challenge to a request with no credentials at all has no error code.

- id: oauth.invalid-token-401
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#token-handling
  text: A token that is made up, malformed, unsigned or wrongly signed gets status 401.

- id: oauth.expired-token-401
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#token-handling
  text: An expired token gets status 401.

- id: oauth.audience
  level: must
  revisions: 2025-06-18..
  page: basic/authorization#token-handling
  text: A token that was not issued for this server gets status 401.

- id: oauth.issuer
  level: must
  revisions: 2025-06-18..
  page: basic/authorization#token-handling
  text: A token from an issuer other than the server's own authorization servers gets status 401.

- id: oauth.bearer-header
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#token-requirements
  text: A valid token is accepted in the Authorization header, with the Bearer scheme in any letter case.

- id: oauth.every-request
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#token-requirements
  text: The token is checked on each HTTP request, and a session id or an earlier request does not stand in for it.

- id: oauth.query-token
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#token-requirements
  text: A token in the query string does not authorize a request, as OAuth 2.1 has resource servers ignore it.

- id: oauth.validated-first
  level: must
  revisions: 2025-06-18..
  page: basic/authorization/security-considerations#access-token-privilege-restriction
  earlier:
    2025-11-25: basic/authorization#access-token-privilege-restriction
  text: The token is validated before the request is processed, and a refusal gives away no protected data.

- id: oauth.no-passthrough
  level: must
  revisions: 2025-06-18..
  page: basic/authorization/security-considerations#access-token-privilege-restriction
  earlier:
    2025-11-25: basic/authorization#access-token-privilege-restriction
  text: The client's token is not passed on to upstream services.
  unseen: Traffic to third parties is not visible to the peer.

- id: oauth.resource-metadata
  level: must
  revisions: 2025-06-18..
  page: basic/authorization/authorization-server-discovery#authorization-server-location
  earlier:
    2025-11-25: basic/authorization#authorization-server-location
  text: A protected server publishes RFC 9728 metadata, served to a GET with status 200 as an application/json object.

- id: oauth.resource-metadata-shape
  level: must
  revisions: 2025-06-18..
  page: basic/authorization/authorization-server-discovery#authorization-server-location
  earlier:
    2025-11-25: basic/authorization#authorization-server-location
  text: The resource metadata has a resource that is a URL with no fragment, and its other members have the types that RFC 9728 gives.

- id: oauth.resource-matches
  level: must
  revisions: 2025-06-18..
  page: basic/authorization/authorization-server-discovery#authorization-server-location
  earlier:
    2025-11-25: basic/authorization#authorization-server-location
  text: The resource in the metadata identifies this server, as the URL that the client called or as the identifier from which the document's well-known URL was formed.

- id: oauth.authorization-servers
  level: must
  revisions: 2025-06-18..
  page: basic/authorization/authorization-server-discovery#authorization-server-location
  earlier:
    2025-11-25: basic/authorization#authorization-server-location
  text: The resource metadata lists at least one issuer in authorization_servers.

- id: oauth.challenge-names-metadata
  level: must
  revisions: 2025-06-18
  page: basic/authorization#authorization-server-location
  text: A 401 gives the URL of the resource metadata in the resource_metadata parameter of WWW-Authenticate.

- id: oauth.metadata-discoverable
  level: must
  revisions: 2025-11-25..
  page: basic/authorization/authorization-server-discovery#protected-resource-metadata-discovery-requirements
  earlier:
    2025-11-25: basic/authorization#protected-resource-metadata-discovery-requirements
  text: The resource metadata is named in the 401 challenge, or served at the well-known URL for the endpoint's path or for the root.

- id: oauth.server-metadata
  level: must
  revisions: 2025-11-25..
  page: basic/authorization#overview
  text: The authorization server publishes RFC 8414 metadata, OpenID Connect discovery metadata or both.

- id: oauth.server-metadata-rfc8414
  level: must
  revisions: 2025-06-18
  page: basic/authorization#overview
  text: The authorization server publishes RFC 8414 metadata.

- id: oauth.server-metadata-shape
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#overview
  text: Authorization server metadata is a JSON object with an issuer, response_types_supported and the endpoints that its grant types need.

- id: oauth.issuer-matches
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#overview
  text: The issuer in authorization server metadata is identical to the one from which its URL was formed, and has no query or fragment.

- id: oauth.oauth21
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#overview
  text: The authorization server implements OAuth 2.1, with safeguards for both public and confidential clients.

- id: oauth.token-response
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#overview
  text: The token endpoint answers with access_token and token_type in JSON that is marked no-store, or with an OAuth error.

- id: oauth.code-single-use
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#overview
  text: An authorization code is redeemed once at most, and only by the client that it was issued to.

- id: oauth.state-returned
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#overview
  text: The authorization response repeats the state of the request exactly.

- id: oauth.server-metadata-early
  level: should
  revisions: 2025-03-26
  page: basic/authorization#server-metadata-discovery
  text: The server publishes RFC 8414 metadata.

- id: oauth.default-endpoints
  level: must
  revisions: 2025-03-26
  page: basic/authorization#server-metadata-discovery
  text: A server without RFC 8414 metadata serves /authorize and /token, and /register if it has registration, at the root of its origin.

- id: oauth.metadata-at-root
  level: must
  revisions: 2025-03-26
  page: basic/authorization#authorization-base-url
  text: RFC 8414 metadata, if any, is at the root of the MCP server's origin, whatever the endpoint's path.

- id: oauth.grant-types
  level: should
  revisions: 2025-03-26
  page: basic/authorization#oauth-grant-types
  text: The server supports the grant types that suit its audience.
  unseen: The wire does not show who the audience is.

- id: oauth.dynamic-registration
  level: should
  revisions: 2025-03-26..2025-06-18
  page: basic/authorization#dynamic-client-registration
  text: Dynamic client registration under RFC 7591 is supported.

- id: oauth.cimd-supported
  level: should
  revisions: 2025-11-25..
  page: basic/authorization/client-registration#client-id-metadata-documents
  earlier:
    2025-11-25: basic/authorization#client-id-metadata-documents
  text: Client id metadata documents are supported.

- id: oauth.cimd-fetched
  level: should
  revisions: 2025-11-25..
  page: basic/authorization/client-registration#implementation-requirements
  earlier:
    2025-11-25: basic/authorization#implementation-requirements
  text: The authorization server fetches the document behind a client id that is a URL, and caches it as its HTTP headers say.
  unseen: It takes a client document of ours at a public HTTPS URL, and the harness listens on loopback only.

- id: oauth.cimd-validated
  level: must
  revisions: 2025-11-25..
  page: basic/authorization/client-registration#implementation-requirements
  earlier:
    2025-11-25: basic/authorization#implementation-requirements
  text: The authorization server refuses a client document that is not JSON, lacks a required member or has a client_id other than its URL.
  unseen: It takes a client document of ours at a public HTTPS URL, and the harness listens on loopback only.

- id: oauth.cimd-redirect
  level: must
  revisions: 2025-11-25..
  page: basic/authorization/client-registration#implementation-requirements
  earlier:
    2025-11-25: basic/authorization#implementation-requirements
  text: The authorization server refuses a redirect URI that the client's document does not list.
  unseen: It takes a client document of ours at a public HTTPS URL, and the harness listens on loopback only.

- id: oauth.scope-consistent
  level: should
  revisions: 2025-11-25..
  page: basic/authorization#scope-selection-strategy
  text: Scope sets in challenges are built in a consistent way, with a thought for how often the user is asked.
  unseen: It names no behaviour that an exchange could contradict.

- id: oauth.challenge-scope
  level: should
  revisions: 2025-11-25..
  page: basic/authorization#scope-selection-strategy
  earlier:
    2025-11-25: basic/authorization#protected-resource-metadata-discovery-requirements
  text: The 401 challenge has a scope parameter that says which scopes are needed.

- id: oauth.iss-sent
  level: should
  revisions: modern
  page: basic/authorization#authorization-response-validation
  text: Authorization responses, errors included, have an iss parameter.

- id: oauth.iss-advertised
  level: must
  revisions: modern
  page: basic/authorization#authorization-response-validation
  text: An authorization server that sends iss has authorization_response_iss_parameter_supported set to true.

- id: oauth.iss-value
  level: must
  revisions: modern
  page: basic/authorization#authorization-response-validation
  text: The iss parameter is identical to the issuer in the metadata, and is always sent once it is advertised.

- id: oauth.resource-case
  level: should
  revisions: 2025-06-18..
  page: basic/authorization#canonical-server-uri
  text: A resource URI is accepted with its scheme and host in upper case.

- id: oauth.resource-no-slash
  level: should
  revisions: 2025-06-18..
  page: basic/authorization#canonical-server-uri
  text: A resource URI is written without a trailing slash, unless the slash is significant.

- id: oauth.no-offline-access
  level: should
  revisions: modern
  page: basic/authorization#refresh-tokens
  text: Neither a challenge's scope nor the resource's scopes_supported has offline_access.

- id: oauth.insufficient-scope
  level: should
  revisions: 2025-11-25..
  page: basic/authorization#runtime-insufficient-scope-errors
  text: A token with too little scope gets status 403 and a Bearer challenge with the error insufficient_scope, a scope and resource_metadata.

- id: oauth.insufficient-scope-complete
  level: should
  revisions: 2025-11-25..
  page: basic/authorization#runtime-insufficient-scope-errors
  text: The scope in a 403 challenge names everything that the operation needs, so that one step up is enough.

- id: oauth.scope-hierarchy
  level: must
  revisions: modern
  page: basic/authorization#step-up-authorization-flow
  text: A broader scope is accepted wherever a narrower one that it implies would be.
  unseen: The wire does not say which scopes imply which.

- id: oauth.best-practices
  level: must
  revisions: 2025-03-26..
  page: basic/authorization/security-considerations
  earlier:
    2025-11-25: basic/authorization#security-considerations
  text: The security considerations of OAuth 2.1 are followed.
  unseen: They are general duties, and those that show on the wire have entries of their own.

- id: oauth.token-storage
  level: must
  revisions: 2025-06-18..
  page: basic/authorization/security-considerations#token-theft
  earlier:
    2025-11-25: basic/authorization#token-theft
  text: Tokens are stored securely.
  unseen: Storage is internal to the implementation.

- id: oauth.short-lived-tokens
  level: should
  revisions: 2025-03-26..
  page: basic/authorization/security-considerations#token-theft
  earlier:
    2025-11-25: basic/authorization#token-theft
    2025-03-26: basic/authorization#security-considerations
  text: Access tokens expire, and after a short time.

- id: oauth.refresh-rotated
  level: must
  revisions: 2025-06-18..
  page: basic/authorization/security-considerations#token-theft
  earlier:
    2025-11-25: basic/authorization#token-theft
  text: Refresh tokens of public clients are replaced each time they are used.

- id: oauth.tokens-rotated
  level: should
  revisions: 2025-03-26
  page: basic/authorization#security-considerations
  text: Tokens are rotated.
  unseen: It says neither which tokens nor when, so no exchange could contradict it.

- id: oauth.https-endpoints
  level: must
  revisions: 2025-03-26..
  page: basic/authorization/security-considerations#communication-security
  earlier:
    2025-11-25: basic/authorization#communication-security
    2025-03-26: basic/authorization#security-considerations
  text: Every endpoint of the authorization server uses HTTPS; the text makes no exception for local development.

- id: oauth.https-resource
  level: must
  revisions: 2025-06-18..
  page: basic/authorization/security-considerations#communication-security
  earlier:
    2025-11-25: basic/authorization#communication-security
  text: A protected server and its metadata are reached over HTTPS.

- id: oauth.redirect-https
  level: must
  revisions: 2025-03-26..
  page: basic/authorization/security-considerations#communication-security
  earlier:
    2025-11-25: basic/authorization#communication-security
    2025-03-26: basic/authorization#security-considerations
  text: Each redirect URI is on localhost or uses HTTPS.

- id: oauth.pkce-enforced
  level: must
  revisions: 2025-03-26..
  page: basic/authorization/security-considerations#authorization-code-protection
  earlier:
    2025-11-25: basic/authorization#authorization-code-protection
    2025-03-26: basic/authorization#implementation-requirements
  text: The authorization server supports S256, and refuses a code whose verifier is missing or does not match the challenge.

- id: oauth.pkce-in-openid-metadata
  level: must
  revisions: 2025-11-25..
  page: basic/authorization/security-considerations#authorization-code-protection
  earlier:
    2025-11-25: basic/authorization#authorization-code-protection
  text: OpenID discovery metadata has code_challenge_methods_supported.

- id: oauth.pkce-advertised
  level: advice
  revisions: 2025-11-25..
  page: basic/authorization/security-considerations#authorization-code-protection
  earlier:
    2025-11-25: basic/authorization#authorization-code-protection
  text: RFC 8414 metadata lists S256 in code_challenge_methods_supported, since clients stop without that member.

- id: oauth.redirect-exact
  level: must
  revisions: 2025-03-26..
  page: basic/authorization/security-considerations#open-redirection
  earlier:
    2025-11-25: basic/authorization#open-redirection
    2025-03-26: basic/authorization#security-considerations
  text: The authorization server refuses a redirect URI that is not exactly a registered one, apart from the port of a loopback address.

- id: oauth.no-open-redirect
  level: must
  revisions: 2025-06-18..
  page: basic/authorization/security-considerations#open-redirection
  earlier:
    2025-11-25: basic/authorization#open-redirection
  text: The user agent is never sent to a redirect URI that failed validation, not even with an error.

- id: oauth.redirect-trusted
  level: should
  revisions: 2025-06-18..
  page: basic/authorization/security-considerations#open-redirection
  earlier:
    2025-11-25: basic/authorization#open-redirection
  text: The user agent is redirected automatically only to URIs that the authorization server trusts.
  unseen: What is allowed, and to whom, is a policy that the wire does not state.

- id: oauth.cimd-security
  level: must
  revisions: 2025-11-25..
  page: basic/authorization/security-considerations#client-id-metadata-document-security
  earlier:
    2025-11-25: basic/authorization#client-id-metadata-document-security
  text: The authorization server takes account of the security considerations for client id metadata documents.
  unseen: It names no behaviour that an exchange could contradict.

- id: oauth.cimd-ssrf
  level: should
  revisions: 2025-11-25..
  page: basic/authorization/security-considerations#authorization-server-abuse-protection
  earlier:
    2025-11-25: basic/authorization#authorization-server-abuse-protection
  text: The authorization server guards against request forgery when it fetches client documents.
  unseen: Traffic to third parties is not visible to the peer.

- id: oauth.redirect-host-shown
  level: must
  revisions: 2025-11-25..
  page: basic/authorization/security-considerations#localhost-redirect-uri-risks
  earlier:
    2025-11-25: basic/authorization#localhost-redirect-uri-risks
  text: The consent page shows the host of the redirect URI.
  unseen: It concerns the user interface.

- id: oauth.localhost-warning
  level: should
  revisions: 2025-11-25..
  page: basic/authorization/security-considerations#localhost-redirect-uri-risks
  earlier:
    2025-11-25: basic/authorization#localhost-redirect-uri-risks
  text: The consent page warns when a client has only localhost redirect URIs.
  unseen: It concerns the user interface.

- id: oauth.proxy-consent
  level: must
  revisions: 2025-06-18..
  page: basic/authorization/security-considerations#confused-deputy-problem
  earlier:
    2025-11-25: basic/authorization#confused-deputy-problem
  text: A proxy that has one fixed client id at a third party sends no newly registered client there until the user has approved that client.
  unseen: It concerns the user interface.

- id: oauth.third-party-binding
  level: must
  revisions: 2025-03-26
  page: basic/authorization#session-binding-requirements
  text: A server that delegates authorization ties its tokens to the third party's, stores those securely, and follows their validity, expiry and failures.
  unseen: Traffic to third parties is not visible to the peer.

- id: oauth.credentials-metadata
  level: must
  revisions: 2025-11-25..
  page: https://github.com/modelcontextprotocol/ext-auth/blob/main/specification/draft/oauth-client-credentials.mdx#server-metadata-requirements
  text: Under the client credentials extension, the metadata lists private_key_jwt or client_secret_basic as a token endpoint method, with signing algorithms for the former.

- id: oauth.enterprise-assertion-checked
  level: must
  revisions: 2025-11-25..
  page: https://github.com/modelcontextprotocol/ext-auth/blob/main/specification/draft/enterprise-managed-authorization.mdx#51-processing-rules
  text: Under enterprise-managed authorization, an ID-JAG is accepted only if it has the right type, this authorization server as audience, and the id of the client that presents it.
  unseen: It takes an assertion signed by the identity provider that the enterprise has set up.
