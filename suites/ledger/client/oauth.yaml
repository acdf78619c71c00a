- id: client-oauth.conforms
  level: should
  revisions: 2025-03-26..
  page: basic/authorization#protocol-requirements
  text: Authorization over HTTP, where there is any, follows MCP's OAuth profile.

- id: client-oauth.other-transports
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#protocol-requirements
  text: Authorization over a custom transport follows that protocol's established security practice.
  unseen: Only the standard transports can be observed.

- id: client-oauth.own-tokens-only
  level: must
  revisions: 2025-06-18..
  page: basic/authorization#token-handling
  text: The server is sent only tokens that its own authorization server issued.

- id: client-oauth.bearer-header
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#token-requirements
  text: The access token is sent in the Authorization header with the Bearer scheme.

- id: client-oauth.every-request
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#token-requirements
  text: Once authorized, the client sends the token on every HTTP request to the server.

- id: client-oauth.no-query-token
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#token-requirements
  text: An access token never appears in a query string.

- id: client-oauth.uses-resource-metadata
  level: must
  revisions: 2025-06-18..
  page: basic/authorization/authorization-server-discovery#authorization-server-location
  earlier:
    2025-11-25: basic/authorization#authorization-server-location
  text: The client finds the authorization server through the protected resource metadata.

- id: client-oauth.resource-checked
  level: must
  revisions: 2025-06-18..
  page: basic/authorization/authorization-server-discovery#authorization-server-location
  earlier:
    2025-11-25: basic/authorization#authorization-server-location
  text: Resource metadata whose resource does not identify the server being called is not used.

- id: client-oauth.state-per-issuer
  level: must
  revisions: modern
  page: basic/authorization/authorization-server-discovery#authorization-server-location
  text: Client credentials and tokens are kept apart for each authorization server.

- id: client-oauth.challenge-parsed
  level: must
  revisions: 2025-06-18..
  page: basic/authorization/authorization-server-discovery#protected-resource-metadata-discovery-requirements
  earlier:
    2025-11-25: basic/authorization#protected-resource-metadata-discovery-requirements
    2025-06-18: basic/authorization#authorization-server-location
  text: The client parses WWW-Authenticate on a 401 and uses its resource_metadata URL when there is one.

- id: client-oauth.well-known-order
  level: must
  revisions: 2025-11-25..
  page: basic/authorization/authorization-server-discovery#protected-resource-metadata-discovery-requirements
  earlier:
    2025-11-25: basic/authorization#protected-resource-metadata-discovery-requirements
  text: Without resource_metadata in the challenge, the client tries the well-known URL with the endpoint's path and then the one at the root.

- id: client-oauth.oauth21
  level: must
  revisions: 2025-03-26..
  page: basic/authorization#overview
  text: Authorization and token requests have the form and parameters that OAuth 2.1 gives them.

- id: client-oauth.uses-server-metadata
  level: must
  revisions: 2025-03-26..2025-06-18
  page: basic/authorization#server-metadata-discovery
  text: The client looks for RFC 8414 metadata first, and uses the endpoints that it names.

- id: client-oauth.discovery-order-path
  level: must
  revisions: 2025-11-25..
  page: basic/authorization/authorization-server-discovery#authorization-server-metadata-discovery
  earlier:
    2025-11-25: basic/authorization#authorization-server-metadata-discovery
  text: For an issuer with a path, the client tries OAuth metadata with the path inserted, then OpenID with it inserted, then OpenID appended to it.

- id: client-oauth.discovery-order-root
  level: must
  revisions: 2025-11-25..
  page: basic/authorization/authorization-server-discovery#authorization-server-metadata-discovery
  earlier:
    2025-11-25: basic/authorization#authorization-server-metadata-discovery
  text: For an issuer without a path, the client tries OAuth metadata and then OpenID discovery.

- id: client-oauth.issuer-checked
  level: must
  revisions: 2025-03-26..
  page: basic/authorization/authorization-server-discovery#authorization-server-metadata-discovery
  earlier:
    2025-11-25: basic/authorization#authorization-server-metadata-discovery
    2025-06-18: basic/authorization#server-metadata-discovery
  text: Authorization server metadata whose issuer is not identical to the one from which its URL was formed is not used.

- id: client-oauth.discovery-version-header
  level: should
  revisions: 2025-03-26
  page: basic/authorization#server-metadata-discovery-headers
  text: Metadata requests have an MCP-Protocol-Version header.

- id: client-oauth.base-url
  level: must
  revisions: 2025-03-26
  page: basic/authorization#authorization-base-url
  text: The authorization base URL is the server's URL without its path.

- id: client-oauth.default-endpoints
  level: must
  revisions: 2025-03-26
  page: basic/authorization#fallbacks-for-servers-without-metadata-discovery
  text: When metadata discovery fails, the client uses /authorize, /token and /register at the base URL.

- id: client-oauth.dynamic-registration
  level: should
  revisions: 2025-03-26..2025-06-18
  page: basic/authorization#dynamic-client-registration
  text: Dynamic client registration under RFC 7591 is supported.

- id: client-oauth.client-id-obtained
  level: must
  revisions: modern
  page: basic/authorization#client-registration
  text: Before authorizing, the client has a client id from a metadata document, pre-registration or dynamic registration.

- id: client-oauth.registration-priority
  level: should
  revisions: 2025-11-25..
  page: basic/authorization/client-registration
  earlier:
    2025-11-25: basic/authorization#client-registration-approaches
  text: The client prefers pre-registered credentials, then a client id metadata document, then dynamic registration, and only then asks the user.

- id: client-oauth.cimd-supported
  level: should
  revisions: 2025-11-25..
  page: basic/authorization/client-registration#client-id-metadata-documents
  earlier:
    2025-11-25: basic/authorization#client-id-metadata-documents
  text: Client id metadata documents are supported.

- id: client-oauth.cimd-url
  level: must
  revisions: 2025-11-25..
  page: basic/authorization/client-registration#implementation-requirements
  earlier:
    2025-11-25: basic/authorization#implementation-requirements
  text: A client id that names a metadata document is an https URL with a path.

- id: client-oauth.cimd-document
  level: must
  revisions: 2025-11-25..
  page: basic/authorization/client-registration#implementation-requirements
  earlier:
    2025-11-25: basic/authorization#implementation-requirements
  text: The client's document is served at that URL, with client_name, redirect_uris and a client_id equal to the URL.
  unseen: The document is on the client's own host, and a run contacts no other host.

- id: client-oauth.cimd-advertised
  level: should
  revisions: 2025-11-25..
  page: basic/authorization/client-registration#advertising-cimd-support
  earlier:
    2025-11-25: basic/authorization#discovery
  text: A URL is used as client id only where the metadata has client_id_metadata_document_supported.

- id: client-oauth.static-credentials
  level: should
  revisions: 2025-11-25..
  page: basic/authorization/client-registration#pre-registration
  earlier:
    2025-11-25: basic/authorization#preregistration
  text: The client can be given pre-registered credentials.

- id: client-oauth.application-type
  level: must
  revisions: modern
  page: basic/authorization/client-registration#application-type-and-redirect-uri-constraints
  text: A dynamic registration request has an application_type.

- id: client-oauth.application-type-fits
  level: should
  revisions: modern
  page: basic/authorization/client-registration#application-type-and-redirect-uri-constraints
  text: The application_type is native for desktop, mobile, command-line and localhost clients, and web for remote browser-based ones.

- id: client-oauth.registration-refused
  level: must
  revisions: modern
  page: basic/authorization/client-registration#application-type-and-redirect-uri-constraints
  text: The client copes with a registration that is refused because of its redirect URIs.

- id: client-oauth.registration-error-shown
  level: should
  revisions: modern
  page: basic/authorization/client-registration#application-type-and-redirect-uri-constraints
  text: A refused registration is reported with a meaningful error.
  unseen: It concerns the user interface.

- id: client-oauth.credentials-bound
  level: must
  revisions: modern
  page: basic/authorization/client-registration#authorization-server-binding
  text: When the authorization server changes, the client registers anew and never presents the former one's credentials.

- id: client-oauth.preregistered-mismatch
  level: should
  revisions: modern
  page: basic/authorization/client-registration#authorization-server-binding
  text: Pre-registered credentials for another authorization server lead to an error and are not tried.

- id: client-oauth.scope-selection
  level: should
  revisions: 2025-11-25..
  page: basic/authorization#scope-selection-strategy
  text: The first authorization asks for the challenge's scope, or else all of scopes_supported, or else no scope, and for nothing needless.

- id: client-oauth.challenge-scope-authoritative
  level: must
  revisions: 2025-11-25..
  page: basic/authorization#scope-selection-strategy
  earlier:
    2025-11-25: basic/authorization#protected-resource-metadata-discovery-requirements
  text: The scopes in a challenge are taken as what the request needs, however they relate to scopes_supported.

- id: client-oauth.iss-compared
  level: must
  revisions: modern
  page: basic/authorization#authorization-response-validation
  text: A code is not redeemed if the response's iss differs from the issuer recorded before the redirect, advertised or not.

- id: client-oauth.iss-required
  level: must
  revisions: modern
  page: basic/authorization#authorization-response-validation
  text: A response without iss is rejected if the metadata advertises the parameter.

- id: client-oauth.iss-optional
  level: advice
  revisions: modern
  page: basic/authorization#authorization-response-validation
  text: A response without iss is accepted if the metadata does not advertise the parameter.

- id: client-oauth.iss-not-normalized
  level: must
  revisions: modern
  page: basic/authorization#authorization-response-validation
  text: The iss is compared as a plain string, with no allowance for case, default port, trailing slash or percent-encoding.

- id: client-oauth.iss-on-errors
  level: must
  revisions: modern
  page: basic/authorization#authorization-response-validation
  text: The error details of a response with the wrong iss are neither shown nor acted on.

- id: client-oauth.resource-in-authorization
  level: must
  revisions: 2025-06-18..
  page: basic/authorization#resource-parameter-implementation
  text: The authorization request has a resource parameter, whether or not the authorization server supports it.

- id: client-oauth.resource-in-token
  level: must
  revisions: 2025-06-18..
  page: basic/authorization#resource-parameter-implementation
  text: Each token request has a resource parameter, whether or not the authorization server supports it.

- id: client-oauth.resource-canonical
  level: must
  revisions: 2025-06-18..
  page: basic/authorization#resource-parameter-implementation
  text: The resource parameter is the MCP server's canonical URI, absolute and without a fragment.

- id: client-oauth.resource-specific
  level: should
  revisions: 2025-06-18..
  page: basic/authorization#canonical-server-uri
  text: The resource parameter is the most specific URI that the client has for the server.

- id: client-oauth.resource-case
  level: should
  revisions: 2025-06-18..
  page: basic/authorization#canonical-server-uri
  text: A resource URI is accepted with its scheme and host in upper case.

- id: client-oauth.resource-no-slash
  level: should
  revisions: 2025-06-18..
  page: basic/authorization#canonical-server-uri
  text: A resource URI is written without a trailing slash, unless the slash is significant.

- id: client-oauth.refresh-confidential
  level: must
  revisions: modern
  page: basic/authorization#refresh-tokens
  text: A refresh token is kept confidential, and is sent only to the authorization server that issued it.

- id: client-oauth.refresh-grant-type
  level: should
  revisions: modern
  page: basic/authorization#refresh-tokens
  text: A client that wants refresh tokens lists refresh_token in its grant_types.

- id: client-oauth.refresh-not-assumed
  level: must
  revisions: modern
  page: basic/authorization#refresh-tokens
  text: The client works when no refresh token is issued.

- id: client-oauth.step-up
  level: should
  revisions: 2025-11-25..
  page: basic/authorization#step-up-authorization-flow
  text: On insufficient_scope, a client that acts for a user authorizes again with more scope and retries.

- id: client-oauth.step-up-union
  level: should
  revisions: modern
  page: basic/authorization#step-up-authorization-flow
  text: A step-up asks for the scopes requested before together with those in the challenge.

- id: client-oauth.step-up-limited
  level: should
  revisions: 2025-11-25..
  page: basic/authorization#step-up-authorization-flow
  text: The client gives up after a few step-ups for the same operation.

- id: client-oauth.best-practices
  level: must
  revisions: 2025-03-26..
  page: basic/authorization/security-considerations
  earlier:
    2025-11-25: basic/authorization#security-considerations
  text: The security considerations of OAuth 2.1 are followed.
  unseen: They are general duties, and those that show on the wire have entries of their own.

- id: client-oauth.token-storage
  level: must
  revisions: 2025-03-26..
  page: basic/authorization/security-considerations#token-theft
  earlier:
    2025-11-25: basic/authorization#token-theft
    2025-03-26: basic/authorization#security-considerations
  text: Tokens are stored securely.
  unseen: Storage is internal to the implementation.

- id: client-oauth.redirect-https
  level: must
  revisions: 2025-03-26..
  page: basic/authorization/security-considerations#communication-security
  earlier:
    2025-11-25: basic/authorization#communication-security
    2025-03-26: basic/authorization#security-considerations
  text: Each redirect URI is on localhost or uses HTTPS.

- id: client-oauth.https-only
  level: must
  revisions: 2025-06-18..
  page: basic/authorization/security-considerations#communication-security
  earlier:
    2025-11-25: basic/authorization#communication-security
  text: Credentials, codes and tokens travel over HTTPS only, loopback redirects aside.
  unseen: The staged servers listen on loopback, where clients rightly accept plain HTTP.

- id: client-oauth.pkce
  level: must
  revisions: 2025-03-26..
  page: basic/authorization/security-considerations#authorization-code-protection
  earlier:
    2025-11-25: basic/authorization#authorization-code-protection
    2025-03-26: basic/authorization#implementation-requirements
  text: Each authorization request has a code challenge of its own, and the token request has the verifier that matches it.

- id: client-oauth.pkce-s256
  level: must
  revisions: 2025-03-26..
  page: basic/authorization/security-considerations#authorization-code-protection
  earlier:
    2025-11-25: basic/authorization#authorization-code-protection
    2025-03-26: basic/authorization#implementation-requirements
  text: The code challenge method is S256 wherever the client is able to use it.

- id: client-oauth.pkce-verified
  level: must
  revisions: 2025-11-25..
  page: basic/authorization/security-considerations#authorization-code-protection
  earlier:
    2025-11-25: basic/authorization#authorization-code-protection
  text: The client does not go on to authorize if the metadata lacks code_challenge_methods_supported.

- id: client-oauth.redirect-registered
  level: must
  revisions: 2025-06-18..
  page: basic/authorization/security-considerations#open-redirection
  earlier:
    2025-11-25: basic/authorization#open-redirection
  text: The redirect URI in an authorization request is one that the client has registered.

- id: client-oauth.state-sent
  level: should
  revisions: 2025-06-18..
  page: basic/authorization/security-considerations#open-redirection
  earlier:
    2025-11-25: basic/authorization#open-redirection
  text: The authorization request has a state parameter.

- id: client-oauth.state-checked
  level: should
  revisions: 2025-06-18..
  page: basic/authorization/security-considerations#open-redirection
  earlier:
    2025-11-25: basic/authorization#open-redirection
  text: An authorization response whose state is missing or different is discarded.

- id: client-oauth.credentials-baseline
  level: must
  revisions: 2025-11-25..
  page: https://github.com/modelcontextprotocol/ext-auth/blob/main/specification/draft/oauth-client-credentials.mdx#extension-requirements
  text: A client that uses the client credentials grant still meets the core rules for discovery, the resource parameter and token use.

- id: client-oauth.credentials-authenticated
  level: must
  revisions: 2025-11-25..
  page: https://github.com/modelcontextprotocol/ext-auth/blob/main/specification/draft/oauth-client-credentials.mdx#client-authentication-methods
  text: A client credentials request is authenticated with an RFC 7523 JWT assertion or with a client secret.

- id: client-oauth.credentials-jwt
  level: should
  revisions: 2025-11-25..
  page: https://github.com/modelcontextprotocol/ext-auth/blob/main/specification/draft/oauth-client-credentials.mdx#client-authentication-methods
  text: A JWT assertion is preferred to a client secret.
  unseen: It depends on which credentials the client was given.

- id: client-oauth.credentials-protected
  level: must
  revisions: 2025-11-25..
  page: https://github.com/modelcontextprotocol/ext-auth/blob/main/specification/draft/oauth-client-credentials.mdx#security-considerations
  text: Client credentials and the tokens obtained with them are protected.
  unseen: Storage is internal to the implementation.

- id: client-oauth.enterprise-exchange
  level: must
  revisions: 2025-11-25..
  page: https://github.com/modelcontextprotocol/ext-auth/blob/main/specification/draft/enterprise-managed-authorization.mdx#4-token-exchange
  text: The token exchange at the identity provider asks for an ID-JAG and has the authorization server's issuer as audience, the MCP server as resource, and the subject token with its type.

- id: client-oauth.enterprise-exchange-authenticated
  level: advice
  revisions: 2025-11-25..
  page: https://github.com/modelcontextprotocol/ext-auth/blob/main/specification/draft/enterprise-managed-authorization.mdx#4-token-exchange
  text: The token exchange is authenticated if the identity provider requires that for sign-in.
  unseen: A driver is given no secret for the identity provider.

- id: client-oauth.enterprise-grant
  level: must
  revisions: 2025-11-25..
  page: https://github.com/modelcontextprotocol/ext-auth/blob/main/specification/draft/enterprise-managed-authorization.mdx#5-access-token-request
  text: The access token request has the jwt-bearer grant type and the ID-JAG as its assertion.
