- id: era/discover
  title: server/discover is answered
  level: must
  revisions: modern
  requirements: [era.discover]
  why: Dual-era clients take an error as the sign of a legacy server.
  fix: Answer server/discover with the supported versions and the capabilities.
  faults: [discover-missing]

- id: era/discover-shape
  title: The result of server/discover has its shape
  level: must
  revisions: modern
  requirements: [era.discover-shape]
  why: Clients that cannot read it do not connect.
  fix: Send `supportedVersions` as an array of strings, and `instructions`, if any, as a string.
  faults: [discover-without-versions, instructions-not-text]

- id: era/discover-versions
  title: supportedVersions names the versions that are served
  level: must
  revisions: modern
  requirements: [era.discover-versions-true]
  why: Clients choose from this list, and give up if nothing in it works.
  fix: Make the list from the same table that requests are checked against.
  faults: [discover-omits-version, discover-overclaims]

- id: era/discover-optional
  title: A request is served without server/discover before it
  level: must
  revisions: modern
  transports: [stdio, http]
  requirements: [era.discover-optional, era.stateless]
  why: Clients may start with any request, and do so after a restart.
  fix: Take the version and the capabilities from each request.
  faults: [discover-required]

- id: era/unsupported-version
  title: A version that is not supported gets error -32022 and status 400
  level: must
  revisions: modern
  requirements: [era.unsupported-version, http.unsupported-version-400, era.stateless]
  why: It is what makes a client try again with a version that both have.
  fix: Check the version in `_meta` on every request, whatever its method.
  faults: [version-ignored-on-read, unsupported-version-wrong-code, unsupported-version-status-200]

- id: era/unsupported-version-first
  title: A first request with a version that is not supported gets error -32022
  level: must
  revisions: modern
  transports: [stdio]
  requirements: [era.unsupported-version]
  why: On stdio, a newer client takes any other answer to its probe to mean that the server is legacy.
  fix: Answer -32022, with `supported` and `requested` in `data`.
  faults: [unsupported-version-wrong-code]

- id: era/unsupported-version-data
  title: Error -32022 names the supported versions and the requested one
  level: must
  revisions: modern
  requirements: [era.unsupported-version]
  why: The client picks its next version from the list.
  fix: Put `supported` and `requested` into `data`.
  faults: [unsupported-version-no-data, unsupported-version-empty-list, unsupported-version-misquoted]

- id: era/meta-required
  title: A request without its version or capabilities gets error -32602 and status 400
  level: must
  revisions: modern
  requirements: [era.meta-required, era.meta-required-status, era.stateless]
  why: The server would have to guess them, or take them from an earlier request that may be unrelated.
  fix: Require protocolVersion and clientCapabilities in `_meta` on every request.
  faults: [capabilities-assumed, version-assumed, missing-meta-status-200]

- id: era/meta-optional
  title: A request is served without clientInfo, and with any set of capabilities
  level: must
  revisions: modern
  requirements: [era.client-info-optional]
  why: Clients may be set up not to name themselves.
  fix: Require only protocolVersion and clientCapabilities, and ignore capabilities that you do not know.
  faults: [client-info-required]

- id: era/client-info-inert
  title: What is listed does not depend on the client's name
  level: should
  revisions: modern
  requirements: [era.client-info-inert]
  why: Any client can claim any name.
  fix: Decide by capabilities and credentials, and use clientInfo for logs only.
  faults: [tools-by-client-name]

- id: era/lists-same-in-each-process
  title: Each process lists the same tools and prompts
  level: must
  revisions: modern
  transports: [stdio]
  requirements: [tools.list-same-everywhere, prompts.list-same-everywhere]
  why: On stdio a connection is a process, and clients keep a list across restarts.
  fix: Keep process ids, start times and random parts out of names.
  faults: [prompt-of-each-process]

- id: era/stateless
  title: A refused request leaves nothing behind for the next
  level: must
  revisions: modern
  requirements: [era.stateless]
  why: Unrelated requests share a connection.
  fix: Keep the version and the capabilities with the request, not with the connection.
  faults: [version-remembered]
  steps:
    - from: any
      set: {/params/_meta/io.modelcontextprotocol~1protocolVersion: '2099-01-01'}
    - from: any
      expect: {answer: result}

- id: era/removed-methods
  title: Methods that the modern era dropped are not served in it
  level: advice
  revisions: modern
  why: Clients come to rely on what other servers will refuse.
  fix: Serve ping, logging/setLevel and resource subscriptions to legacy clients only.
  faults: [modern-ping-served]

- id: era/removed-method-error
  title: A method that the modern era dropped is refused as unknown
  level: must
  revisions: modern
  requirements: [jsonrpc.method-not-found, http.unknown-method-404]
  why: Clients take only -32601 to mean that a method is absent.
  fix: Answer it like any unknown method, with -32601 and status 404.
  faults: [modern-ping-wrong-code]

- id: era/initialize-names-versions
  title: A modern-only server names its versions when it refuses initialize
  level: should
  revisions: modern
  needs: [modern-only]
  requirements: [era.initialize-error-names-versions]
  why: It is all that the user of a legacy client will see.
  fix: Put the supported versions into the error's message.
  faults: [initialize-error-bare]
  reference: [modern-only]

- id: era/dual-era
  title: A modern request is served as modern beside a legacy session
  level: advice
  revisions: modern
  transports: [http]
  needs: [dual-era]
  requirements: [era.dual-era-selection]
  why: A client that changes era may still send its old session id.
  fix: Choose the era by the request's `_meta`.
  faults: [session-picks-era]

- id: era/extension-ids
  title: Extension ids are `_meta` keys with a prefix
  level: must
  revisions: modern
  requirements: [era.extension-identifier]
  why: The prefix keeps the extensions of different vendors apart.
  fix: Name an extension like `com.example/name`.
  faults: [extension-without-prefix]

- id: era/capabilities-shape
  title: Capabilities have their shape
  level: must
  requirements: [era.discover-shape, era.initialize-answered]
  why: Clients that cannot read them do not connect.
  fix: Declare a capability with an object, and its options with booleans; leave out what you do not have.
  faults: [capability-boolean]

- id: era/declared-capabilities
  title: A declared capability has its list
  level: advice
  revisions: legacy
  requirements: [era.declared-capabilities-work]
  why: Clients ask for each declared list as they connect, and some give up on an error.
  fix: Answer with an empty list, or do not declare the capability.
  faults: [prompts-declared-but-absent]

- id: era/undeclared-capabilities
  title: Tools, prompts and resources that are served are declared
  level: must
  requirements: [tools.capability-declared, prompts.capability-declared, prompts.capabilities-respected, resources.capability-declared]
  why: Clients never ask for what is not declared.
  fix: Add the capability to the result of server/discover and of initialize.
  faults: [resources-undeclared]
  reference: [era-no-prompts]

- id: era/undeclared-methods
  title: A method whose capability is not declared gets error -32601
  level: advice
  revisions: modern
  requirements: [era.undeclared-capability-method]
  why: Clients take only -32601 to mean that a method is absent.
  fix: Answer it like any unknown method.
  faults: [undeclared-method-wrong-code]
  reference: [era-no-prompts]

- id: era/initialize-shape
  title: The result of initialize has its shape
  level: must
  revisions: legacy
  requirements: [era.initialize-answered]
  why: Clients that cannot read it do not connect.
  fix: Send `protocolVersion`, `capabilities` and `serverInfo`, and `instructions`, if any, as a string.
  faults: [initialize-version-not-text, instructions-not-text]

- id: era/initialize-any-client
  title: initialize is answered whatever the client can do
  level: must
  revisions: legacy
  transports: [http]
  once: true
  requirements: [era.initialize-answered]
  why: Every capability is optional, and clients may define their own.
  fix: Accept any object as `capabilities`, and do without what it lacks.
  faults: [initialize-needs-roots]

- id: era/version-echoed
  title: A supported version is agreed as it was asked for
  level: must
  revisions: legacy
  requirements: [era.version-echoed]
  why: A client that has only that version disconnects.
  fix: Answer with the requested version whenever you support it.
  faults: [version-never-echoed]

- id: era/counteroffer
  title: An unknown version in initialize is answered with a supported one
  level: must
  revisions: legacy
  once: true
  disruptive: true
  requirements: [era.version-counteroffer, era.initialize-failures]
  why: The client would go on by rules that the server does not know.
  fix: Compare the version with a list, and answer with your latest if it is not there.
  faults: [any-version-echoed, unknown-version-internal-error]

- id: era/counteroffer-latest
  title: The version offered instead is the latest
  level: should
  revisions: legacy
  provoked_by: [era/counteroffer]
  requirements: [era.version-counteroffer-latest]
  why: A newer client loses features that both sides have.
  fix: Fall back to the newest version that you support.
  faults: [counteroffer-oldest]

- id: era/quiet-before-initialized
  title: The server asks nothing before notifications/initialized
  level: should
  revisions: legacy
  provoked_by: [era/counteroffer]
  requirements: [era.quiet-before-initialized]
  why: The client may not be ready to answer.
  fix: Hold back requests other than ping until the notification has come.
  faults: [roots-asked-early]

- id: era/ping
  title: ping gets an empty result
  level: must
  revisions: legacy
  requirements: [era.ping]
  why: Clients take an error for a dead connection, and strict ones refuse a result with members.
  fix: Answer ping with `{}`.
  faults: [ping-refused, ping-not-empty]

- id: era/ping-before-initialized
  title: ping is answered before notifications/initialized
  level: must
  revisions: legacy
  provoked_by: [era/counteroffer]
  requirements: [era.ping]
  why: It is the one request that clients may send at any time.
  fix: Let ping past the check that the session is ready.
  faults: [ping-refused]

- id: era/negotiated-version
  title: The server sends no method that the agreed revision does not give it
  level: must
  revisions: 2025-06-18..2025-11-25
  requirements: [era.negotiated-version]
  why: The client does not know the method.
  fix: Check the agreed version before sending what another revision defines.
  faults: [notification-of-another-era]

- id: era/negotiated-version-early
  title: The server sends no method that the agreed revision does not give it
  level: should
  revisions: ..2025-03-26
  requirements: [era.negotiated-version-early]
  why: The client does not know the method.
  fix: Check the agreed version before sending what another revision defines.
  faults: [notification-of-another-era]
