- id: era.initialize-answered
  level: must
  revisions: legacy
  page: basic/lifecycle#initialization
  text: A valid initialize request gets a result with a protocol version, the server's capabilities and its serverInfo.

- id: era.quiet-before-initialized
  level: should
  revisions: legacy
  page: basic/lifecycle#initialization
  text: Until notifications/initialized arrives, the server sends no requests other than pings; log messages are allowed too.

- id: era.version-echoed
  level: must
  revisions: legacy
  page: basic/lifecycle#version-negotiation
  text: When initialize asks for a version that the server supports, the result names that same version.

- id: era.version-counteroffer
  level: must
  revisions: legacy
  page: basic/lifecycle#version-negotiation
  text: When initialize asks for a version that the server does not support, the result names one that it does support; the specification also shows an error in that case.

- id: era.version-counteroffer-latest
  level: should
  revisions: legacy
  page: basic/lifecycle#version-negotiation
  text: The version offered in place of an unsupported one is the newest that the server supports through initialize.

- id: era.negotiated-version
  level: must
  revisions: 2025-06-18..2025-11-25
  page: basic/lifecycle#operation
  text: The server sends only what the negotiated revision defines or leaves open.

- id: era.negotiated-version-early
  level: should
  revisions: ..2025-03-26
  page: basic/lifecycle#operation
  text: The server sends only what the negotiated revision defines or leaves open.

- id: era.negotiated-capabilities
  level: must
  revisions: 2025-06-18..2025-11-25
  page: basic/lifecycle#operation
  text: The server uses only features whose capabilities were declared during initialization.

- id: era.negotiated-capabilities-early
  level: should
  revisions: ..2025-03-26
  page: basic/lifecycle#operation
  text: The server uses only features whose capabilities were declared during initialization.

- id: era.declared-capabilities-work
  level: advice
  revisions: all
  page: architecture#capability-negotiation
  text: The methods that belong to a capability which the server declares are implemented.

- id: era.undeclared-capability-method
  level: advice
  revisions: modern
  page: schema#methodnotfounderror
  text: A method that belongs to a capability which the server does not declare is answered with error -32601.

- id: era.initialize-failures
  level: should
  revisions: legacy
  page: basic/lifecycle#error-handling
  text: The server copes with a version mismatch, a missing capability or a timeout without crashing or hanging.

- id: era.ping
  level: must
  revisions: legacy
  page: basic/utilities/ping#behavior-requirements
  text: A ping is answered promptly with an empty result, which may still hold _meta.

- id: era.ping-periodic
  level: should
  revisions: legacy
  page: basic/utilities/ping#implementation-considerations
  text: The server pings from time to time to check the connection.
  unseen: No interval is specified, so silence of any length is allowed.

- id: era.ping-configurable
  level: should
  revisions: legacy
  page: basic/utilities/ping#implementation-considerations
  text: The ping interval is configurable and ping timeouts suit the network.
  unseen: It concerns configuration, which does not cross the wire.

- id: era.ping-not-excessive
  level: should
  revisions: legacy
  page: basic/utilities/ping#implementation-considerations
  text: The server does not ping excessively.
  unseen: No rate is specified, so no observed rate is too high.

- id: era.ping-timeout
  level: should
  revisions: legacy
  page: basic/utilities/ping#error-handling
  text: A ping that times out counts as a connection failure and is logged.
  unseen: No timeout is specified, and closing the connection is optional.

- id: era.discover
  level: must
  revisions: modern
  page: server/discover
  text: The server implements server/discover.

- id: era.discover-shape
  level: must
  revisions: modern
  page: server/discover#discoverresult
  text: The server/discover result has the shape that the schema gives, with supportedVersions and capabilities.

- id: era.discover-versions-true
  level: must
  revisions: modern
  page: server/discover#discoverresult
  text: The server/discover that a server must implement lists the versions that it supports, so it has the version just served and no modern one that is refused.

- id: era.meta-required
  level: must
  revisions: modern
  page: basic#meta
  text: A modern request that lacks the protocol version or the client capabilities in _meta is refused with error -32602, unless a header check refuses it first.

- id: era.meta-required-status
  level: must
  revisions: modern
  page: basic#meta
  text: Over HTTP, a request that lacks a required _meta field is refused with status 400.

- id: era.client-info-optional
  level: must
  revisions: modern
  page: basic#meta
  text: A request is not refused for leaving out clientInfo or logLevel, which are optional.

- id: era.undeclared-capability-unused
  level: must
  revisions: modern
  page: basic#meta
  text: The server relies on no client capability that the current request does not declare.

- id: era.missing-capability-error
  level: must
  revisions: modern
  page: basic#meta
  text: A request that cannot be served without an undeclared client capability gets error -32021, with what is missing in data.requiredCapabilities.

- id: era.missing-capability-status
  level: must
  revisions: modern
  page: basic#meta
  text: Over HTTP, error -32021 comes with status 400.

- id: era.client-info-inert
  level: should
  revisions: modern
  page: basic#meta
  text: What clientInfo says changes neither the server's behaviour nor its security decisions.

- id: era.unsupported-version
  level: must
  revisions: modern
  page: basic/versioning#protocol-version-negotiation
  text: A request for a version that the server does not support gets error -32022, whose data holds the supported versions and the requested one.

- id: era.discover-optional
  level: must
  revisions: modern
  page: basic/versioning#protocol-version-negotiation
  text: Any request is served without an earlier server/discover or handshake.

- id: era.extension-identifier
  level: must
  revisions: modern
  page: basic/versioning#extension-negotiation
  text: Each key in capabilities.extensions is a valid _meta key and has a prefix.

- id: era.extension-fallback
  level: must
  revisions: modern
  page: basic/versioning#extension-negotiation
  text: When the client lacks an extension, the server falls back to core behaviour or refuses with an error.

- id: era.extension-fallback-documented
  level: should
  revisions: modern
  page: basic/versioning#extension-negotiation
  text: An extension documents what happens when the other side lacks it.
  unseen: It concerns documentation.

- id: era.initialize-error-names-versions
  level: should
  revisions: modern
  page: basic/versioning#backward-compatibility-with-initialization-based-versions
  text: A server with only modern versions names them in whatever error it gives to initialize.

- id: era.dual-era-selection
  level: advice
  revisions: modern
  page: basic/versioning#backward-compatibility-with-initialization-based-versions
  text: A server of both eras serves a request with modern _meta statelessly, and starts a legacy session on initialize.

- id: era.stateless
  level: must
  revisions: modern
  page: basic#statelessness
  text: Version, capabilities and identity come from the current request alone, never from earlier ones on the connection.

- id: era.interleaved-requests
  level: should
  revisions: modern
  page: basic#statelessness
  text: Requests from unrelated tasks or conversations can be mixed on one connection.

- id: era.any-connection
  level: should
  revisions: modern
  page: basic#statelessness
  text: Related requests need not arrive on the same connection or at the same process.

- id: era.explicit-state
  level: must
  revisions: modern
  page: basic#statelessness
  text: State that outlives a request is named by an identifier that the client passes each time.
  unseen: Whether a tool's answer depends on an earlier call or on the outside world cannot be told without knowing the tool.

- id: era.deprecated-features
  level: should
  revisions: modern
  page: deprecated
  text: A new implementation takes up no deprecated feature, and an existing one moves off them before they can be removed.
  unseen: The wire does not show whether an implementation is new or plans to migrate.

- id: era.trust-and-safety
  level: should
  revisions: all
  page: index#implementation-guidelines
  text: The application has consent flows, access controls, data protection and privacy by design, and documents its security implications.
  unseen: It names no behaviour that an exchange could contradict.
