- id: client-era/plain-server
  title: The client works with a plain server, and exits 0
  level: advice
  requirements: [client-era.initialize-failures]
  why: Until it does, its exit status says nothing about other checks.
  fix: List the tools, call each, and exit 0 if all worked.
  faults: [client-gives-up]

- id: client-era/opening-shape
  title: initialize has a version, capabilities and clientInfo
  level: must
  revisions: legacy
  requirements: [client-era.initialize-shape]
  why: Servers refuse the handshake.
  fix: Send `protocolVersion`, `capabilities` and `clientInfo`.
  faults: [client-no-capabilities]

- id: client-era/request-meta
  title: Each request has the version and the capabilities in _meta
  level: must
  revisions: modern
  requirements: [client-era.meta-required]
  why: A modern server keeps nothing from earlier requests.
  fix: Add both to every request, in one place.
  faults: [client-no-capabilities]

- id: client-era/client-info
  title: Each request has clientInfo in _meta
  level: should
  revisions: modern
  requirements: [client-era.client-info]
  why: Servers log it to tell their clients apart.
  fix: Add io.modelcontextprotocol/clientInfo to every request.
  faults: [client-no-client-info]

- id: client-era/extension-ids
  title: Extensions are named with a prefix
  level: must
  revisions: modern
  requirements: [client-era.extension-identifier]
  why: Bare names collide.
  fix: Name the extension like com.example/name.
  faults: [client-bare-extension-id]

- id: client-era/initialize-first
  title: Only pings come before initialize
  level: must
  revisions: legacy
  requirements: [client-era.initialize-first]
  why: The server knows neither the revision nor the capabilities yet.
  fix: Finish the handshake before anything else.
  faults: [client-lists-before-initialize]
  reference: [client-legacy-only]

- id: client-era/waits-for-initialize
  title: No request is sent until initialize is answered
  level: should
  revisions: legacy
  requirements: [client-era.quiet-before-initialize-result]
  why: Servers refuse requests that come too early.
  fix: Hold requests back until the initialize result has come.
  faults: [client-does-not-wait]

- id: client-era/offered-version
  title: initialize offers a revision of the protocol
  level: must
  revisions: legacy
  requirements: [client-era.version-supported]
  why: The server cannot agree on anything else.
  fix: Offer the date of the newest legacy revision that you support.
  faults: [client-offers-semver]

- id: client-era/initialized
  title: notifications/initialized follows the initialize result
  level: must
  revisions: legacy
  requirements: [client-era.initialized-sent]
  why: Many servers serve nothing until they get it.
  fix: Send it once the result has come.
  faults: [client-no-initialized, client-initialized-early]

- id: client-era/ping
  title: A ping gets an empty result
  level: must
  revisions: legacy
  requirements: [client-era.ping, client-jsonrpc.request-answered]
  why: Servers drop clients that do not answer.
  fix: Answer `ping` with {}, also while a call is open.
  faults: [client-ping-says-pong]

- id: client-era/methods-of-revision
  title: Only the agreed revision's methods are used
  level: must
  revisions: 2025-06-18..2025-11-25
  requirements: [client-era.negotiated-version]
  why: The server does not have the others.
  fix: Choose methods by the revision in the initialize result.
  faults: [client-foreign-methods]

- id: client-era/methods-of-early-revision
  title: Only the agreed revision's methods are used
  level: should
  revisions: ..2025-03-26
  requirements: [client-era.negotiated-version-early]
  why: The server does not have the others.
  fix: Choose methods by the revision in the initialize result.
  faults: [client-foreign-methods]

- id: client-era/removed-methods
  title: Methods that the modern era has removed are not used
  level: advice
  revisions: modern
  requirements: [client-era.removed-methods]
  why: A modern server answers them with an error.
  fix: Leave out ping, logging/setLevel and the like once the server is modern.
  faults: [client-foreign-methods]

- id: client-era/capabilities
  title: Only declared capabilities are used
  level: must
  revisions: 2025-06-18..2025-11-25
  requirements: [client-era.negotiated-capabilities, client-prompts.capabilities-respected]
  why: The server need not have the others.
  fix: Look at the capabilities before you use a feature.
  faults: [client-ignores-capabilities]

- id: client-era/early-capabilities
  title: Only declared capabilities are used
  level: should
  revisions: ..2025-03-26
  requirements: [client-era.negotiated-capabilities-early]
  why: The server need not have the others.
  fix: Look at the capabilities before you use a feature.
  faults: [client-ignores-capabilities]

- id: client-era/modern-capabilities
  title: Only capabilities that the server has are used
  level: advice
  revisions: modern
  provoked_by: [client-tools/content-types]
  requirements: [client-era.declared-capabilities-respected]
  why: The request can only fail.
  fix: Look at the result of server/discover before you use a feature.
  faults: [client-ignores-capabilities]

- id: client-era/serves-what-it-declares
  title: Roots, sampling and elicitation are served only if declared
  level: must
  requirements:
    - client-roots.capability-declared
    - client-sampling.capability-declared
    - client-elicitation.capability-declared
    - client-sampling.tools-declared
    - client-sampling.tools-undeclared-error
  why: Servers go by the declaration, and users by what they have turned on.
  fix: Declare the capability, or answer with an error.
  faults: [client-hides-roots, client-hides-sampling-tools]

- id: client-era/http-fallback
  title: HTTP 400 without a modern error leads to initialize
  level: should
  revisions: modern
  transports: [http]
  requirements: [client-http.inspect-400]
  why: Legacy servers turn a modern request away in many ways.
  fix: Fall back unless the body holds a modern error.
  faults: [client-falls-back-on-one-code]

- id: client-era/stdio-fallback
  title: Any error that is not a modern one, and silence, lead to initialize
  level: must
  revisions: modern
  transports: [stdio]
  requirements: [client-stdio.fallback-any-error]
  why: Legacy servers turn the probe away in many ways.
  fix: Fall back on every other error, and after a timeout.
  faults: [client-falls-back-on-one-code]

- id: client-era/remembered
  title: A server's era is found out once
  level: should
  revisions: modern
  transports: [http]
  requirements: [client-era.era-remembered]
  why: Each probe costs a round trip.
  fix: Keep the era for as long as you talk to the origin.
  faults: [client-probes-again]

- id: client-era/version-retry
  title: Error -32022 is followed by a retry with a listed version
  level: should
  revisions: modern
  requirements: [client-era.unsupported-version-retry]
  why: That is how modern peers agree on a version.
  fix: Choose from `data.supported` and send the request again.
  faults: [client-never-retries-version]

- id: client-era/no-fallback
  title: A modern error does not lead to initialize
  level: should
  revisions: modern
  requirements: [client-http.inspect-400, client-era.modern-error-no-fallback, client-era.unsupported-version-retry]
  why: The server is modern, and the fallback hides what is wrong.
  fix: Report that there is no version in common.
  faults: [client-always-falls-back, client-knows-one-modern-error]

- id: client-era/dual-era-server
  title: A server that lists older and newer versions is used
  level: should
  revisions: modern
  requirements: [client-jsonrpc.valid-accepted]
  why: Most servers speak several revisions.
  fix: Pick the newest listed version that you support, and ignore the others.
  faults: [client-chokes-on-versions]

- id: client-era/unknown-version
  title: The client disconnects from a server whose version it does not know
  level: should
  revisions: legacy
  requirements: [client-era.version-disconnect]
  why: It cannot know what that server's messages mean.
  fix: Check `protocolVersion` in the initialize result.
  faults: [client-takes-any-version]

- id: client-era/older-revision
  title: An older revision is used or refused, without a crash or a hang
  level: should
  revisions: 2025-06-18
  requirements: [client-era.initialize-failures]
  why: Many servers are a revision behind.
  fix: Go on in the server's revision, or disconnect with an error.
  faults: [client-hangs-on-older]

- id: client-era/modern-only-server
  title: A refused initialize neither crashes nor stalls a legacy client
  level: should
  revisions: legacy
  requirements: [client-era.initialize-failures]
  why: Servers are dropping the legacy era.
  fix: Report the server's error, which names its versions.
  faults: [client-hangs-on-refusal]
  reference: [client-legacy-only]

- id: client-era/http-fallback-on-200
  title: An error that comes with HTTP 200 leads to initialize too
  level: advice
  revisions: modern
  transports: [http]
  requirements: [client-http.inspect-400]
  why: Legacy servers without sessions answer the probe as any unknown method.
  fix: Fall back on every answer but a result or a modern error.
  faults: [client-falls-back-on-one-code]
