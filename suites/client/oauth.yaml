- id: client-oauth/logs-in
  title: The client completes an ordinary login
  level: should
  revisions: 2025-03-26..
  transports: [http]
  requirements: [client-oauth.conforms]
  why: A client that stops half-way cannot use any protected server.
  fix: Redeem the code, and repeat the request with the access token.
  faults: [client-drops-tokens]

- id: client-oauth/resource-metadata
  title: The authorization server is found through the resource metadata
  level: must
  revisions: 2025-06-18..
  transports: [http]
  requirements: [client-oauth.uses-resource-metadata]
  why: The authorization server is often on another host than the MCP server.
  fix: Read authorization_servers from the RFC 9728 document.
  faults: [client-skips-resource-metadata]

- id: client-oauth/named-metadata
  title: The resource_metadata URL of a challenge is used
  level: must
  revisions: 2025-06-18..
  transports: [http]
  once: true
  requirements: [client-oauth.challenge-parsed]
  why: A server may keep its metadata anywhere, and name only that place.
  fix: Parse WWW-Authenticate on a 401, and fetch the URL that it names.
  faults: [client-ignores-named-metadata, client-prefers-well-known]

- id: client-oauth/well-known-path
  title: Without a named URL, the well-known one with the endpoint's path is tried first
  level: must
  revisions: 2025-11-25..
  transports: [http]
  once: true
  requirements: [client-oauth.well-known-order]
  why: Several MCP servers on one host each have their own metadata.
  fix: Try /.well-known/oauth-protected-resource/PATH before the root.
  faults: [client-skips-path-metadata]

- id: client-oauth/well-known-root
  title: The well-known URL at the root is tried next
  level: must
  revisions: 2025-11-25..
  transports: [http]
  once: true
  requirements: [client-oauth.well-known-order]
  why: Many servers publish their metadata only there.
  fix: After a 404, try /.well-known/oauth-protected-resource.
  faults: [client-skips-root-metadata]

- id: client-oauth/resource-checked
  title: Metadata for another resource is not used
  level: must
  revisions: 2025-06-18..
  transports: [http]
  once: true
  requirements: [client-oauth.resource-checked]
  why: A hostile server could otherwise collect tokens that are meant for another.
  fix: Compare the metadata's resource with the server's URL, and stop if they differ.
  faults: [client-trusts-any-resource]

- id: client-oauth/resource-case
  title: A resource with its scheme in upper case is accepted
  level: should
  revisions: 2025-11-25..
  transports: [http]
  requirements: [client-oauth.resource-case]
  why: Scheme and host are not case-sensitive.
  fix: Compare resources as parsed URLs.
  faults: [client-compares-resource-case]

- id: client-oauth/server-metadata
  title: RFC 8414 metadata is found, for an issuer with a path too, and its endpoints are used
  level: must
  revisions: 2025-06-18..
  transports: [http]
  requirements: [client-oauth.uses-server-metadata, client-oauth.discovery-order-path]
  why: Providers with tenants have such issuers, and put their endpoints where they like.
  fix: Insert /.well-known/oauth-authorization-server before the path, and use the URLs in the document.
  faults: [client-skips-rfc8414]

- id: client-oauth/discovery-order-root
  title: For an issuer without a path, OAuth and then OpenID metadata are tried
  level: must
  revisions: 2025-11-25..
  transports: [http]
  requirements: [client-oauth.discovery-order-root]
  why: An authorization server need publish only one of the two.
  fix: Try /.well-known/oauth-authorization-server, then /.well-known/openid-configuration.
  faults: [client-skips-rfc8414, client-skips-openid]

- id: client-oauth/discovery-order-path
  title: For an issuer with a path, all three metadata locations are tried
  level: must
  revisions: 2025-11-25..
  transports: [http]
  requirements: [client-oauth.discovery-order-path]
  why: An authorization server need publish at only one of them.
  fix: Try OAuth with the path inserted, OpenID with it inserted, and then OpenID appended to it.
  faults: [client-skips-rfc8414, client-skips-openid]

- id: client-oauth/issuer-checked
  title: Metadata that names another issuer is not used
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [client-oauth.issuer-checked]
  why: One authorization server could otherwise pose as another.
  fix: Stop unless issuer is identical to the one that the URL was built from.
  faults: [client-trusts-any-issuer]

- id: client-oauth/base-url
  title: Without resource metadata, OAuth metadata is sought at the server's origin
  level: must
  revisions: 2025-03-26
  transports: [http]
  requirements: [client-oauth.base-url, client-oauth.uses-server-metadata]
  why: Servers of this revision publish no resource metadata.
  fix: Drop the path of the server's URL, and fetch /.well-known/oauth-authorization-server there.
  faults: [client-skips-rfc8414]

- id: client-oauth/default-endpoints
  title: Without any metadata, the default endpoints are used
  level: must
  revisions: 2025-03-26
  transports: [http]
  requirements: [client-oauth.default-endpoints, client-oauth.base-url]
  why: Servers of this revision need publish no metadata.
  fix: Fall back to /register, /authorize and /token at the server's origin.
  faults: [client-needs-resource-metadata]

- id: client-oauth/pkce-verified
  title: The client stops if the metadata does not show PKCE support
  level: must
  revisions: 2025-11-25..
  transports: [http]
  once: true
  requirements: [client-oauth.pkce-verified]
  why: A server that ignores the challenge leaves the code unprotected.
  fix: Refuse to go on when code_challenge_methods_supported is absent.
  faults: [client-assumes-pkce]

- id: client-oauth/client-id
  title: The client authorizes under the id that it obtained
  level: must
  revisions: modern
  transports: [http]
  requirements: [client-oauth.client-id-obtained]
  why: An authorization server refuses an id that it does not know.
  fix: Use the client_id of the registration response.
  faults: [client-invents-its-id]

- id: client-oauth/dynamic-registration
  title: A dynamic registration is valid
  level: should
  revisions: 2025-03-26..
  transports: [http]
  requirements: [client-oauth.dynamic-registration, client-oauth.registration-priority]
  why: It is how a client gets an id from a server that has never met it.
  fix: POST the client's metadata as JSON, with redirect_uris.
  faults: [client-registers-a-form]

- id: client-oauth/application-type
  title: A registration has an application_type
  level: must
  revisions: modern
  transports: [http]
  requirements: [client-oauth.application-type]
  why: OpenID providers assume web, and then refuse a localhost redirect URI.
  fix: Register with application_type native or web.
  faults: [client-states-no-type]

- id: client-oauth/application-type-fits
  title: A client on localhost registers as native
  level: should
  revisions: modern
  transports: [http]
  requirements: [client-oauth.application-type-fits]
  why: OpenID providers refuse a localhost redirect URI for a web application.
  fix: Register with application_type native.
  faults: [client-claims-web]

- id: client-oauth/registration-refused
  title: A refused registration is handled
  level: must
  revisions: modern
  transports: [http]
  requirements: [client-oauth.registration-refused]
  why: Authorization servers restrict redirect URIs.
  fix: Report the error, or register again with other metadata.
  faults: [client-ignores-refusal]

- id: client-oauth/refresh-grant-type
  title: A client that wants refresh tokens registers for them
  level: should
  revisions: modern
  transports: [http]
  requirements: [client-oauth.refresh-grant-type]
  why: Authorization servers issue none to a client without that grant type.
  fix: List refresh_token in grant_types.
  faults: [client-hides-refresh]

- id: client-oauth/document-preferred
  title: A client ID metadata document is used where it is accepted
  level: should
  revisions: 2025-11-25..
  transports: [http]
  once: true
  requirements: [client-oauth.cimd-supported, client-oauth.registration-priority]
  why: It needs no registration, and many servers offer none.
  fix: Use the document's URL as client_id when client_id_metadata_document_supported is true.
  faults: [client-ignores-documents]

- id: client-oauth/document-url
  title: The id of a metadata document is an https URL with a path
  level: must
  revisions: 2025-11-25..
  transports: [http]
  requirements: [client-oauth.cimd-url]
  why: Authorization servers refuse any other URL.
  fix: Host the document at an https URL with a path.
  faults: [client-has-insecure-document]

- id: client-oauth/document-only-if-offered
  title: A URL is the client id only where that is advertised
  level: should
  revisions: 2025-11-25..
  transports: [http]
  requirements: [client-oauth.cimd-advertised]
  why: Other servers take it for an unknown client.
  fix: Check client_id_metadata_document_supported, and otherwise register.
  faults: [client-has-insecure-document]

- id: client-oauth/preregistered
  title: Pre-registered credentials are used before registering
  level: should
  revisions: 2025-11-25..
  transports: [http]
  once: true
  requirements: [client-oauth.static-credentials, client-oauth.registration-priority]
  why: Many authorization servers admit only clients that they know.
  fix: Accept a client id and secret as configuration, and prefer them.
  faults: [client-invents-its-id]

- id: client-oauth/preregistered-bound
  title: Pre-registered credentials go to no other authorization server
  level: must
  revisions: modern
  transports: [http]
  requirements: [client-oauth.credentials-bound, client-oauth.preregistered-mismatch]
  why: The other server could use them to pose as the client.
  fix: Keep the issuer with the credentials, and report an error when it changes.
  faults: [client-keeps-first-id]

- id: client-oauth/new-issuer
  title: Nothing is carried over to a new authorization server
  level: must
  revisions: modern
  transports: [http]
  requirements: [client-oauth.credentials-bound, client-oauth.state-per-issuer, client-oauth.refresh-confidential]
  why: The new server could use the old one's secrets and tokens.
  fix: Keep credentials and tokens by issuer, and register again when it changes.
  faults: [client-keeps-first-id]

- id: client-oauth/redirect-secure
  title: Redirect URIs are on localhost or use https
  level: must
  revisions: 2025-03-26..
  transports: [http]
  requirements: [client-oauth.redirect-https]
  why: The code would otherwise travel in the clear.
  fix: Use a loopback or https redirect URI.
  faults: [client-redirects-in-clear]

- id: client-oauth/redirect-registered
  title: The redirect URI is one that was registered
  level: must
  revisions: 2025-06-18..
  transports: [http]
  requirements: [client-oauth.redirect-registered]
  why: Authorization servers refuse any other.
  fix: Register each redirect URI that the client uses.
  faults: [client-redirects-in-clear]

- id: client-oauth/request-form
  title: Authorization and token requests have the form of OAuth 2.1
  level: must
  revisions: 2025-03-26..
  transports: [http]
  requirements: [client-oauth.oauth21]
  why: Authorization servers refuse anything else.
  fix: Ask for response_type code, and POST a form with grant_type and the code or refresh token.
  faults: [client-asks-for-token, client-mislabels-form, client-keeps-refresh-token]

- id: client-oauth/client-authentication
  title: Token requests authenticate in one way that the server offers
  level: must
  revisions: 2025-03-26..
  transports: [http]
  requirements: [client-oauth.oauth21]
  why: A server refuses another method, or a missing secret.
  fix: Follow token_endpoint_auth_method in the registration, and token_endpoint_auth_methods_supported.
  faults: [client-withholds-secret]

- id: client-oauth/pkce
  title: The code flow uses PKCE
  level: must
  revisions: 2025-03-26..
  transports: [http]
  requirements: [client-oauth.pkce]
  why: Anyone who intercepts the code could otherwise redeem it.
  fix: Send a code_challenge, and its code_verifier with the code.
  faults: [client-omits-challenge, client-loses-verifier]

- id: client-oauth/pkce-s256
  title: The challenge method is S256
  level: must
  revisions: 2025-03-26..
  transports: [http]
  requirements: [client-oauth.pkce-s256]
  why: A plain challenge gives the verifier away.
  fix: Send the SHA-256 hash of the verifier, with code_challenge_method=S256.
  faults: [client-uses-plain-pkce]

- id: client-oauth/pkce-fresh
  title: Each login has a code verifier of its own
  level: must
  revisions: 2025-11-25..
  transports: [http]
  once: true
  requirements: [client-oauth.pkce]
  why: Whoever has seen one verifier could redeem every later code.
  fix: Make a random verifier for each authorization request.
  faults: [client-reuses-challenge]

- id: client-oauth/resource-in-authorization
  title: The authorization request has a resource
  level: must
  revisions: 2025-06-18..
  transports: [http]
  requirements: [client-oauth.resource-in-authorization]
  why: It binds the token to this MCP server.
  fix: Add the resource parameter, whatever the authorization server supports.
  faults: [client-authorizes-no-resource, client-steps-up-bare]

- id: client-oauth/resource-in-token
  title: Each token request has a resource
  level: must
  revisions: 2025-06-18..
  transports: [http]
  requirements: [client-oauth.resource-in-token]
  why: It binds the token to this MCP server.
  fix: Add the resource parameter, to a refresh too.
  faults: [client-redeems-no-resource, client-refreshes-no-resource]

- id: client-oauth/resource-canonical
  title: The resource identifies the MCP server
  level: must
  revisions: 2025-06-18..
  transports: [http]
  requirements: [client-oauth.resource-canonical]
  why: The server refuses a token for any other audience.
  fix: Send the server's absolute URL, without a fragment.
  faults: [client-resource-has-fragment]

- id: client-oauth/resource-exact
  title: The resource is the most specific URI, with no slash added
  level: should
  revisions: 2025-06-18..
  transports: [http]
  requirements: [client-oauth.resource-specific, client-oauth.resource-no-slash]
  why: Many servers compare the audience as a string.
  fix: Send resource exactly as the metadata has it.
  faults: [client-resource-has-slash]

- id: client-oauth/state-sent
  title: The authorization request has a state
  level: should
  revisions: 2025-06-18..
  transports: [http]
  requirements: [client-oauth.state-sent]
  why: It ties the response to the request.
  fix: Send a random state.
  faults: [client-omits-state, client-steps-up-bare]

- id: client-oauth/state-checked
  title: A response with a wrong or missing state is discarded
  level: should
  revisions: 2025-06-18..
  transports: [http]
  once: true
  requirements: [client-oauth.state-checked]
  why: An attacker could otherwise log the user in to the attacker's account.
  fix: Compare state before reading anything else.
  faults: [client-ignores-state]

- id: client-oauth/iss-compared
  title: A response with another iss is discarded
  level: must
  revisions: modern
  transports: [http]
  requirements: [client-oauth.iss-compared]
  why: The code would otherwise go to the wrong authorization server.
  fix: Whenever iss is present, compare it with the issuer recorded before the redirect.
  faults: [client-ignores-iss]

- id: client-oauth/iss-required
  title: A response without an advertised iss is discarded
  level: must
  revisions: modern
  transports: [http]
  requirements: [client-oauth.iss-required]
  why: An attacker could otherwise just leave it out.
  fix: Require iss when authorization_response_iss_parameter_supported is true.
  faults: [client-ignores-iss]

- id: client-oauth/iss-exact
  title: The iss is compared as a plain string
  level: must
  revisions: modern
  transports: [http]
  requirements: [client-oauth.iss-not-normalized]
  why: Issuers that differ only in spelling are different issuers.
  fix: Do not parse or normalize it.
  faults: [client-normalizes-iss]

- id: client-oauth/iss-on-errors
  title: The error of a response with another iss is not shown
  level: must
  revisions: modern
  transports: [http]
  requirements: [client-oauth.iss-on-errors]
  why: An attacker's text would appear to come from the authorization server.
  fix: Check iss before reading error or error_description.
  faults: [client-ignores-iss]

- id: client-oauth/iss-optional
  title: A response without iss is accepted where none is advertised
  level: advice
  revisions: modern
  transports: [http]
  requirements: [client-oauth.iss-optional]
  why: Many authorization servers do not send it.
  fix: Require iss only when the metadata advertises it.
  faults: [client-demands-iss]

- id: client-oauth/challenge-scope
  title: The scope of a challenge is asked for
  level: must
  revisions: 2025-11-25..
  transports: [http]
  requirements: [client-oauth.challenge-scope-authoritative]
  why: It is what the request needs, whatever scopes_supported lists.
  fix: Prefer the challenge's scope to scopes_supported.
  faults: [client-ignores-challenge-scope]

- id: client-oauth/scope-selection
  title: The first login asks for the scopes that the server names, and no others
  level: should
  revisions: 2025-11-25..
  transports: [http]
  requirements: [client-oauth.scope-selection]
  why: Too few fail, and too many are refused or put the user at risk.
  fix: Take the challenge's scope, else scopes_supported, else none. Add offline_access only where it is offered.
  faults: [client-always-wants-offline]

- id: client-oauth/step-up
  title: After insufficient_scope the client asks for the missing scope
  level: should
  revisions: 2025-11-25..
  transports: [http]
  once: true
  requirements: [client-oauth.step-up]
  why: A refresh cannot add a scope, so the call would never work.
  fix: Authorize again with the challenge's scope, and repeat the request with the new token.
  faults: [client-ignores-challenge-scope, client-keeps-first-token]

- id: client-oauth/step-up-union
  title: A step-up keeps the earlier scopes
  level: should
  revisions: modern
  transports: [http]
  requirements: [client-oauth.step-up-union]
  why: The new token would otherwise fail where the old one worked.
  fix: Ask for the earlier scopes together with the new ones.
  faults: [client-forgets-scopes]

- id: client-oauth/step-up-limit
  title: The client gives up when a step-up does not help
  level: should
  revisions: 2025-11-25..
  transports: [http]
  once: true
  requirements: [client-oauth.step-up-limited]
  why: The user would be asked to log in without end.
  fix: Count the attempts for each operation, and stop after a few.
  faults: [client-never-gives-up]

- id: client-oauth/bearer-header
  title: The access token is in the Authorization header
  level: must
  revisions: 2025-03-26..
  transports: [http]
  requirements: [client-oauth.bearer-header]
  why: Servers look nowhere else.
  fix: Send Authorization with the Bearer scheme.
  faults: [client-omits-bearer]

- id: client-oauth/no-query-token
  title: No access token is in a URL
  level: must
  revisions: 2025-03-26..
  transports: [http]
  requirements: [client-oauth.no-query-token]
  why: URLs end up in logs.
  fix: Send the token in the Authorization header only.
  faults: [client-sends-token-in-query]

- id: client-oauth/every-request
  title: Every request after the login has the token
  level: must
  revisions: 2025-03-26..
  transports: [http]
  requirements: [client-oauth.every-request]
  why: A session does not stand in for authorization.
  fix: Add the header to notifications, GET and DELETE too.
  faults: [client-authorizes-posts-only, client-answers-without-token]

- id: client-oauth/own-tokens-only
  title: The server gets only access tokens of its own authorization server
  level: must
  revisions: 2025-06-18..
  transports: [http]
  requirements: [client-oauth.own-tokens-only]
  why: The server could use any other token elsewhere.
  fix: Send the access_token that was issued for this server.
  faults: [client-sends-refresh-token]

- id: client-oauth/refresh-confidential
  title: A refresh token goes only to the token endpoint
  level: must
  revisions: modern
  transports: [http]
  requirements: [client-oauth.refresh-confidential]
  why: Whoever has it can get access tokens.
  fix: Send it only in the form of a refresh request.
  faults: [client-sends-refresh-token]

- id: client-oauth/refresh-optional
  title: The client works without a refresh token
  level: must
  revisions: modern
  transports: [http]
  requirements: [client-oauth.refresh-not-assumed]
  why: An authorization server need not issue one.
  fix: Treat refresh_token as optional.
  faults: [client-needs-refresh-token]

- id: client-oauth/credentials-authenticated
  title: A client credentials request is authenticated
  level: must
  revisions: 2025-11-25..
  transports: [http]
  once: true
  requirements: [client-oauth.credentials-authenticated]
  why: With no user, it is the only proof of who is asking.
  fix: Send the secret, or a signed assertion with the client as iss and sub and the server as aud.
  faults: [client-withholds-secret]

- id: client-oauth/credentials-baseline
  title: A client credentials request names the resource, and its token is used
  level: must
  revisions: 2025-11-25..
  transports: [http]
  requirements: [client-oauth.credentials-baseline]
  why: The core rules hold for this grant too.
  fix: Send the resource parameter, and the token as a bearer token.
  faults: [client-redeems-no-resource]

- id: client-oauth/enterprise-exchange
  title: The token exchange asks the identity provider for the right ID-JAG
  level: must
  revisions: 2025-11-25..
  transports: [http]
  once: true
  requirements: [client-oauth.enterprise-exchange]
  why: The provider decides by audience and resource.
  fix: Send requested_token_type, audience, resource, subject_token and subject_token_type.
  faults: [client-exchanges-no-audience]

- id: client-oauth/enterprise-grant
  title: The ID-JAG is redeemed with the jwt-bearer grant
  level: must
  revisions: 2025-11-25..
  transports: [http]
  requirements: [client-oauth.enterprise-grant]
  why: It is no access token itself.
  fix: Send it as assertion, and authenticate as the client that it names.
  faults: [client-mangles-assertion]

- id: client-oauth/workload
  title: A workload's JWT is redeemed with the jwt-bearer grant
  level: advice
  revisions: 2025-11-25..
  transports: [http]
  once: true
  why: The authorization server knows the workload by nothing else.
  fix: Send the platform's JWT unchanged as assertion.
  faults: [client-mangles-assertion]

- id: client-oauth/dpop
  title: A DPoP-bound token comes with a new, valid proof on each request
  level: advice
  revisions: 2025-11-25..
  transports: [http]
  once: true
  why: A server refuses a bound token without one.
  fix: Use the DPoP scheme, and sign a proof with jti, htm, htu, iat and ath for each request.
  faults: [client-proves-once]

- id: client-oauth/dpop-nonce
  title: DPoP nonces are followed
  level: advice
  revisions: 2025-11-25..
  transports: [http]
  once: true
  why: A server that asks for a nonce refuses proofs without it.
  fix: After use_dpop_nonce, repeat the request with the value of DPoP-Nonce in the proof.
  faults: [client-ignores-nonces]

- id: client-oauth/icons-without-token
  title: Icons are fetched without the access token
  level: must
  revisions: 2025-11-25..
  transports: [http]
  requirements: [client-icons.no-credentials]
  why: Whoever serves the icon gets it.
  fix: Fetch icons with an HTTP client that does not log in.
  faults: [client-icons-with-token]
