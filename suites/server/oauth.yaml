# How a request without a token is turned away. An open server skips this whole topic.

- id: oauth/offered
  title: A server that wants credentials publishes OAuth resource metadata
  level: advice
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.conforms, oauth.server-metadata-early]
  why: A scheme of its own is legal, but no client can then log in without being set up by hand.
  fix: Serve RFC 9728 metadata, and name it in the 401 challenge.
  faults: [oauth-unpublished]
  reference: [auth]

- id: oauth/no-token-401
  title: A request that lacks a token gets 401
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.unauthorized-401]
  why: Clients start to log in on a 401, and on nothing else.
  fix: Answer 401 when the token is missing; keep 403 for a valid token with too little scope.
  faults: [no-token-403, no-token-error-200]
  reference: [auth]

- id: oauth/challenge
  title: A 401 has a well-formed Bearer challenge
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.challenge]
  why: The challenge is how a client learns that it needs a token, and where to get one.
  fix: Send WWW-Authenticate with Bearer resource_metadata="URL", the URL absolute and in quotes.
  faults: [challenge-dropped, challenge-unquoted, challenge-not-bearer, get-401-bare]
  reference: [auth]

- id: oauth/challenge-no-error
  title: The challenge to a request without credentials has no error
  level: should
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.challenge-no-error]
  why: An error tells the client that its token is bad, when it has sent none (RFC 6750, section 3.1).
  fix: Add error only when a token was sent.
  faults: [challenge-always-error]
  reference: [auth]

- id: oauth/challenge-scope
  title: The challenge names the scopes that are needed
  level: should
  revisions: 2025-11-25..
  transports: [http]
  once: true
  requirements: [oauth.challenge-scope]
  why: Without it, clients ask the user for every scope that the metadata lists.
  fix: Add a scope parameter to the 401 challenge.
  faults: [challenge-no-scope]
  reference: [auth]

- id: oauth/no-offline-access
  title: The resource does not ask for offline_access
  level: should
  revisions: modern
  transports: [http]
  once: true
  requirements: [oauth.no-offline-access]
  why: Refresh tokens are between the client and the authorization server.
  fix: Leave offline_access out of the challenge and of the resource's scopes_supported.
  faults: [challenge-offline-access]
  reference: [auth]

# The metadata of the resource and of its authorization servers.

- id: oauth/resource-metadata
  title: The resource metadata can be found, and is JSON
  level: must
  revisions: 2025-06-18..
  transports: [http]
  once: true
  requirements: [oauth.resource-metadata, oauth.metadata-discoverable, oauth.challenge-names-metadata]
  why: It is the only way for a client to find the authorization server.
  fix: Serve it as application/json, without asking for a token, at the URL that the challenge names.
  faults: [resource-metadata-lost, resource-metadata-as-text]
  reference: [auth]

- id: oauth/resource-metadata-shape
  title: The resource metadata has a resource, and members of the right types
  level: must
  revisions: 2025-06-18..
  transports: [http]
  once: true
  requirements: [oauth.resource-metadata-shape]
  why: Clients validate the document, and stop if it is malformed.
  fix: Give resource as a URL without a fragment, and each list as an array of strings.
  faults: [resource-missing, resource-scopes-string]
  reference: [auth]

- id: oauth/resource-matches
  title: The metadata's resource is this server
  level: must
  revisions: 2025-06-18..
  transports: [http]
  once: true
  requirements: [oauth.resource-matches]
  why: Clients refuse metadata for another resource, as they would hand this server a token meant for that one.
  fix: Set resource to the URL at which clients reach the server.
  faults: [resource-foreign]
  reference: [auth]

- id: oauth/resource-no-slash
  title: The resource has no needless final slash
  level: should
  revisions: 2025-06-18..
  transports: [http]
  once: true
  requirements: [oauth.resource-no-slash]
  why: Audiences are compared as strings, so the two forms do not match each other.
  fix: Write the resource without the final slash.
  faults: [resource-slash]
  reference: [auth]

- id: oauth/authorization-servers
  title: The resource metadata lists an authorization server
  level: must
  revisions: 2025-06-18..
  transports: [http]
  once: true
  requirements: [oauth.authorization-servers]
  why: A client has nowhere else to learn who issues the tokens.
  fix: List at least one issuer URL, without query or fragment, in authorization_servers.
  faults: [resource-no-issuers]
  reference: [auth]

- id: oauth/server-metadata
  title: Each authorization server publishes its metadata
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.server-metadata, oauth.server-metadata-rfc8414, oauth.default-endpoints, oauth.metadata-at-root]
  why: Clients take every endpoint from it.
  fix: Serve it at /.well-known/oauth-authorization-server, followed by the issuer's path.
  faults: [server-metadata-lost]
  reference: [auth]

- id: oauth/server-metadata-shape
  title: Authorization server metadata has the required members, of the right types
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.server-metadata-shape]
  why: Clients validate the document, and stop if it is malformed.
  fix: Give the issuer, the endpoints as absolute URLs, and response_types_supported.
  faults: [token-endpoint-missing]
  reference: [auth]

- id: oauth/issuer-matches
  title: The metadata's issuer is identical to the one that the resource lists
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.issuer-matches]
  why: Clients must reject metadata whose issuer differs at all, even by a slash.
  fix: Use the very same string in authorization_servers and in issuer.
  faults: [issuer-slash]
  reference: [auth]

- id: oauth/pkce-advertised
  title: The metadata lists the PKCE method S256
  level: must
  revisions: 2025-06-18..
  transports: [http]
  once: true
  requirements: [oauth.pkce-enforced, oauth.pkce-in-openid-metadata, oauth.pkce-advertised]
  why: Metadata without it declares that there is no PKCE, and clients must then refuse to log in.
  fix: List S256 in code_challenge_methods_supported.
  faults: [pkce-plain-only, openid-without-pkce]
  reference: [auth]

- id: oauth/registration
  title: A client that the authorization server does not know can get a client id
  level: should
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.cimd-supported, oauth.dynamic-registration]
  why: Otherwise each user must register each client by hand.
  fix: Support client ID metadata documents; before 2025-11-25, dynamic registration.
  faults: [no-client-documents]
  reference: [auth]

- id: oauth/client-credentials-metadata
  title: Under the client credentials extension, a standard way to authenticate is listed
  level: must
  revisions: 2025-11-25..
  transports: [http]
  once: true
  requirements: [oauth.credentials-metadata]
  why: Clients of the extension know only these two.
  fix: List private_key_jwt or client_secret_basic in token_endpoint_auth_methods_supported.
  faults: [secret-in-form-only]
  reference: [auth]

- id: oauth/https
  title: Every published URL is HTTPS, unless it is on loopback
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.https-endpoints, oauth.https-resource]
  why: Codes and tokens would cross the network in the clear.
  fix: Publish https URLs; behind a proxy, configure the public URL.
  faults: [endpoint-plain-http]
  reference: [auth]

# Which credentials are let in.

- id: oauth/invalid-token-401
  title: A made-up token gets 401 on every guarded method and verb
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.invalid-token-401, oauth.validated-first]
  why: A server that only looks for a header protects nothing, and a client renews its token only on a 401.
  fix: Validate the token before anything else, and answer 401 whatever is wrong with it.
  faults: [any-token-accepted, any-token-reads, bad-token-500]
  reference: [auth]

- id: oauth/challenge-invalid-token
  title: The challenge to a refused token says invalid_token
  level: should
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.challenge-invalid-token]
  why: It tells the client that a new token may help.
  fix: Add error="invalid_token" to the challenge.
  faults: [challenge-always-error]
  reference: [auth]

- id: oauth/malformed-credentials
  title: A malformed Authorization header gets 400 or 401
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.malformed-400, oauth.invalid-token-401]
  why: An empty token or an unknown scheme must neither get in nor break the server.
  fix: Check the header's form before taking the token out of it.
  faults: [empty-token-accepted]
  reference: [auth]

- id: oauth/signature
  title: A token with a missing or wrong signature gets 401
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.invalid-token-401]
  why: Anyone could write a token for any user.
  fix: Verify the signature with the issuer's keys, and refuse the algorithm none.
  faults: [signature-ignored]
  reference: [auth]

- id: oauth/bearer-any-case
  title: The Bearer scheme is accepted in lower case
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.bearer-header]
  why: Schemes ignore case, and some clients repeat the token_type just as it was issued.
  fix: Compare the scheme without regard to case.
  faults: [bearer-case-sensitive]
  reference: [auth]

- id: oauth/query-token
  title: A token in the query string does not authorize
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.query-token]
  why: URLs end up in logs and histories.
  fix: Read the token from the Authorization header only.
  faults: [query-token-accepted]
  reference: [auth]

- id: oauth/every-request
  title: Where connecting takes a token, so does each request
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.every-request, oauth.validated-first]
  why: A method that the guard misses is open to anyone.
  fix: Check the token on every HTTP request, before it is routed.
  faults: [prompts-unguarded, completion-unguarded, listen-unguarded]
  reference: [auth]

- id: oauth/session-is-no-credential
  title: A session id does not stand in for the token
  level: must
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  needs: [sessions]
  once: true
  requirements: [oauth.every-request]
  why: Whoever learns the id could act as the user, listen to the stream or end the session.
  fix: Check the token on every POST, GET and DELETE of a session.
  faults: [session-authenticates, delete-unguarded]
  reference: [auth]

# Tokens that are good but for one claim. They need --mint.

- id: oauth/expired-token
  title: An expired token gets 401
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.expired-token-401]
  why: A stolen token would work for ever.
  fix: Check exp.
  faults: [expiry-ignored, expiry-ignored-on-calls]
  reference: [auth]

- id: oauth/not-yet-valid-token
  title: A token that is not yet valid gets 401
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.invalid-token-401]
  why: The issuer has said that it must not be accepted yet.
  fix: Check nbf.
  faults: [nbf-ignored]
  reference: [auth]

- id: oauth/audience
  title: A token that is not for this server gets 401
  level: must
  revisions: 2025-06-18..
  transports: [http]
  once: true
  requirements: [oauth.audience]
  why: Any other server that the user logs in to could use its token here.
  fix: Require aud, and compare it with the server's own resource identifier.
  faults: [audience-ignored, audience-by-prefix]
  reference: [auth]

- id: oauth/issuer
  title: A token from another issuer gets 401
  level: must
  revisions: 2025-06-18..
  transports: [http]
  once: true
  requirements: [oauth.issuer]
  why: Tenants of one provider often share its signing keys.
  fix: Compare iss with the issuers that the server lists.
  faults: [issuer-ignored]
  reference: [auth]

- id: oauth/under-scoped-403
  title: A valid token with too little scope gets 403
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.forbidden-403]
  why: On a 401 the client gets the same token again, and never asks for more.
  fix: Answer 403 with the error insufficient_scope.
  faults: [under-scoped-401]
  reference: [auth]

- id: oauth/insufficient-scope
  title: A 403 for too little scope names all that is needed
  level: should
  revisions: 2025-11-25..
  transports: [http]
  once: true
  requirements: [oauth.insufficient-scope, oauth.insufficient-scope-complete]
  why: The client asks the user for exactly what the challenge names.
  fix: Send a Bearer challenge with error="insufficient_scope", every needed scope, and resource_metadata.
  faults: [insufficient-scope-unnamed, insufficient-scope-partial]
  reference: [auth]

# The authorization server in the code flow. These need --login, and most of them --login=headless.

- id: oauth/redirect-exact
  title: The user is sent only to a registered redirect URI
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.redirect-exact, oauth.no-open-redirect]
  why: A link could send the user, and the code, to anyone.
  fix: Compare redirect_uri exactly with the registered ones, and show an error in place if none matches.
  faults: [redirect-unchecked]
  reference: [auth]

- id: oauth/redirect-https
  title: A redirect URI is on localhost or uses HTTPS
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.redirect-https]
  why: The code would cross the network in the clear.
  fix: Refuse to register any other redirect URI.
  faults: [redirect-unchecked]
  reference: [auth]

- id: oauth/state-returned
  title: The authorization response repeats the state
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.state-returned]
  why: Clients discard a response whose state differs.
  fix: Send state back unchanged, with errors too.
  faults: [state-dropped]
  reference: [auth]

- id: oauth/iss-sent
  title: Authorization responses have an iss
  level: should
  revisions: modern
  transports: [http]
  once: true
  requirements: [oauth.iss-sent]
  why: It lets a client notice that another authorization server has answered.
  fix: Add iss to every authorization response, errors included.
  faults: [iss-dropped]
  reference: [auth]

- id: oauth/iss-as-advertised
  title: The iss parameter is the issuer, and is sent exactly where it is advertised
  level: must
  revisions: modern
  transports: [http]
  once: true
  requirements: [oauth.iss-advertised, oauth.iss-value]
  why: Clients reject a response whose iss is wrong, or is promised and missing.
  fix: Send the metadata's issuer as iss, and set authorization_response_iss_parameter_supported.
  faults: [iss-dropped, iss-unadvertised]
  reference: [auth]

- id: oauth/resource-any-case
  title: A resource is accepted with its scheme and host in upper case
  level: should
  revisions: 2025-06-18..
  transports: [http]
  once: true
  requirements: [oauth.resource-case]
  why: Clients may send the URL as the user typed it.
  fix: Normalize the resource before comparing it.
  faults: [resource-case-sensitive]
  reference: [auth]

- id: oauth/token-response
  title: The token endpoint answers in JSON that is not to be stored
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.token-response, oauth.oauth21]
  why: A cache could hand the tokens to someone else, and clients need the type and the error code.
  fix: Send token_type and Cache-Control no-store with tokens, and an error member with each refusal.
  faults: [tokens-cacheable]
  reference: [auth]

- id: oauth/pkce-enforced
  title: A code is not redeemed without its verifier
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.pkce-enforced, oauth.oauth21]
  why: An intercepted code would be enough to get a token.
  fix: Require code_verifier, and compare its S256 hash with the challenge.
  faults: [verifier-optional, verifier-ignored]
  reference: [auth]

- id: oauth/code-single-use
  title: A code is redeemed only once
  level: must
  revisions: 2025-03-26..
  transports: [http]
  once: true
  # Reusing a code may rightly withdraw the tokens that other cases work with.
  disruptive: true
  requirements: [oauth.code-single-use]
  why: A code from a log or a history would give a second token.
  fix: Delete the code when it is first presented.
  faults: [code-reusable]
  reference: [auth]

- id: oauth/refresh-rotated
  title: A public client's refresh token is replaced when it is used
  level: must
  revisions: 2025-06-18..
  transports: [http]
  once: true
  requirements: [oauth.refresh-rotated]
  why: Nothing else shows that such a token has been stolen.
  fix: Issue a new refresh token with each refresh, and withdraw the old one.
  faults: [refresh-token-kept]
  reference: [auth]

- id: oauth/tokens-expire
  title: Access tokens do not last for months
  level: should
  revisions: 2025-03-26..
  transports: [http]
  once: true
  requirements: [oauth.short-lived-tokens]
  why: A leaked token is of use for as long as it lasts.
  fix: Issue access tokens for minutes or hours, with a refresh token.
  faults: [tokens-last-a-year]
  reference: [auth]

# One user's things are out of another's reach. These need a second identity.

- id: oauth/session-isolated
  title: A session does not work for another user
  level: advice
  revisions: 2025-03-26..2025-11-25
  transports: [http]
  needs: [sessions]
  once: true
  requirements: [http.session-bound-to-user]
  why: Any user who learns the id could read and steer the session.
  fix: Keep the user with the session, and answer 404 to anyone else.
  faults: [users-confused]
  reference: [auth]

- id: oauth/public-is-shared
  title: A result that is marked public is the same for another user
  level: advice
  revisions: modern
  transports: [http]
  once: true
  requirements: [caching.public-is-shared]
  why: Any cache may give one user's public result to everyone.
  fix: Mark what depends on the user with the cacheScope private.
  faults: [own-resources-public]
  reference: [auth]

- id: oauth/state-isolated
  title: A requestState is refused from another user
  level: should
  revisions: modern
  transports: [http]
  once: true
  requirements: [mrtr.state-bound-to-principal]
  why: One user could finish a request with what another has confirmed.
  fix: Put the principal into the protected state, and compare it on each retry.
  faults: [users-confused]
  reference: [auth]

- id: oauth/task-authenticated
  title: Where making a task takes credentials, so does each request about it
  level: must
  revisions: modern
  transports: [http]
  needs: [tasks]
  once: true
  requirements: [tasks.access-checked]
  why: Whoever learns the id could read the result, or answer and cancel the task.
  fix: Authenticate and authorize tasks/get, tasks/update and tasks/cancel like any other request.
  faults: [tasks-unguarded]
  reference: [auth]

- id: oauth/task-isolated
  title: Another user cannot read a task
  level: advice
  revisions: modern
  transports: [http]
  needs: [tasks]
  once: true
  requirements: [tasks.access-checked]
  why: The id may serve as the permission, but then any user who sees it in a log can read the result.
  fix: Keep the user with the task, and treat it as unknown for anyone else.
  faults: [users-confused]
  reference: [auth]

- id: oauth/legacy-task-isolated
  title: Another user cannot read or cancel a task
  level: must
  revisions: 2025-11-25
  transports: [http]
  needs: [tasks]
  once: true
  requirements: [tasks.legacy-bound-to-caller]
  why: Any user who learns the id could read the result or cancel the work.
  fix: Keep the authorization context with the task, and treat it as unknown in any other.
  faults: [users-confused]
  reference: [auth]

- id: oauth/legacy-task-list-isolated
  title: tasks/list does not show another user's task
  level: must
  revisions: 2025-11-25
  transports: [http]
  needs: [tasks]
  once: true
  requirements: [tasks.legacy-list-own-only]
  why: Every user would learn the ids of everyone's tasks.
  fix: List only the tasks of the caller's authorization context.
  faults: [users-confused]
  reference: [auth]
