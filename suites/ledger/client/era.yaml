- id: client-era.initialize-first
  level: must
  revisions: legacy
  page: basic/lifecycle#initialization
  text: A legacy session opens with an initialize request, which only pings and a probe for the modern era may precede.

- id: client-era.initialize-shape
  level: must
  revisions: legacy
  page: basic/lifecycle#initialization
  text: The initialize request holds a protocol version, the client's capabilities and its clientInfo.

- id: client-era.initialized-sent
  level: must
  revisions: legacy
  page: basic/lifecycle#initialization
  text: After a successful initialize, the client sends notifications/initialized.

- id: client-era.quiet-before-initialize-result
  level: should
  revisions: legacy
  page: basic/lifecycle#initialization
  text: Until initialize is answered, the client sends no requests other than pings.

- id: client-era.initialize-not-batched
  level: must
  revisions: 2025-03-26
  page: basic/lifecycle#initialization
  text: The initialize request is not sent inside a batch.

- id: client-era.version-supported
  level: must
  revisions: legacy
  page: basic/lifecycle#version-negotiation
  text: The version in the initialize request is one that the client supports.

- id: client-era.version-latest
  level: should
  revisions: legacy
  page: basic/lifecycle#version-negotiation
  text: The version in the initialize request is the newest legacy one that the client supports.

- id: client-era.version-disconnect
  level: should
  revisions: legacy
  page: basic/lifecycle#version-negotiation
  text: The client disconnects when the initialize result names a version that it does not support.

- id: client-era.negotiated-version
  level: must
  revisions: 2025-06-18..2025-11-25
  page: basic/lifecycle#operation
  text: The client sends only what the negotiated revision defines or leaves open.

- id: client-era.negotiated-version-early
  level: should
  revisions: ..2025-03-26
  page: basic/lifecycle#operation
  text: The client sends only what the negotiated revision defines or leaves open.

- id: client-era.negotiated-capabilities
  level: must
  revisions: 2025-06-18..2025-11-25
  page: basic/lifecycle#operation
  text: The client uses only features whose capabilities were declared during initialization.

- id: client-era.negotiated-capabilities-early
  level: should
  revisions: ..2025-03-26
  page: basic/lifecycle#operation
  text: The client uses only features whose capabilities were declared during initialization.

- id: client-era.declared-capabilities-respected
  level: advice
  revisions: modern
  page: architecture#capability-negotiation
  text: The client calls only methods whose capabilities the server has.

- id: client-era.initialize-failures
  level: should
  revisions: legacy
  page: basic/lifecycle#error-handling
  text: The client copes with a version mismatch, a missing capability or a timeout without crashing or hanging.

- id: client-era.ping
  level: must
  revisions: legacy
  page: basic/utilities/ping#behavior-requirements
  text: A ping is answered promptly with an empty result, which may still hold _meta.

- id: client-era.ping-periodic
  level: should
  revisions: legacy
  page: basic/utilities/ping#implementation-considerations
  text: The client pings from time to time to check the connection.
  unseen: No interval is specified, so silence of any length is allowed.

- id: client-era.ping-configurable
  level: should
  revisions: legacy
  page: basic/utilities/ping#implementation-considerations
  text: The ping interval is configurable and ping timeouts suit the network.
  unseen: It concerns configuration, which does not cross the wire.

- id: client-era.ping-not-excessive
  level: should
  revisions: legacy
  page: basic/utilities/ping#implementation-considerations
  text: The client does not ping excessively.
  unseen: No rate is specified, so no observed rate is too high.

- id: client-era.ping-timeout
  level: should
  revisions: legacy
  page: basic/utilities/ping#error-handling
  text: A ping that times out counts as a connection failure and is logged.
  unseen: No timeout is specified, and closing the connection is optional.

- id: client-era.meta-required
  level: must
  revisions: modern
  page: basic#meta
  text: Every request has the protocol version and the client's capabilities in _meta.

- id: client-era.client-info
  level: should
  revisions: modern
  page: basic#meta
  text: Every request has clientInfo in _meta, unless the client is configured to leave it out.

- id: client-era.server-info-inert
  level: should
  revisions: modern
  page: basic#meta
  text: What serverInfo says changes neither the client's behaviour nor its security decisions.

- id: client-era.unsupported-version-retry
  level: should
  revisions: modern
  page: basic/versioning#protocol-version-negotiation
  text: After error -32022 the client retries with a listed version that it supports, or reports an error if there is none.

- id: client-era.extension-identifier
  level: must
  revisions: modern
  page: basic/versioning#extension-negotiation
  text: Each key in capabilities.extensions is a valid _meta key and has a prefix.

- id: client-era.extension-fallback
  level: must
  revisions: modern
  page: basic/versioning#extension-negotiation
  text: When the server lacks an extension, the client falls back to core behaviour or refuses with an error.

- id: client-era.extension-fallback-documented
  level: should
  revisions: modern
  page: basic/versioning#extension-negotiation
  text: An extension documents what happens when the other side lacks it.
  unseen: It concerns documentation.

- id: client-era.era-remembered
  level: should
  revisions: modern
  page: basic/versioning#backward-compatibility-with-initialization-based-versions
  text: The client remembers a server's era for the life of the process or origin instead of probing on each request.

- id: client-era.modern-error-no-fallback
  level: advice
  revisions: modern
  page: basic/versioning#backward-compatibility-with-initialization-based-versions
  text: A recognised modern error, such as -32022, does not make the client fall back to initialize.

- id: client-era.explicit-state
  level: must
  revisions: modern
  page: basic#statelessness
  text: State that outlives a request is named by an identifier that the client passes each time.

- id: client-era.process-outlives-conversation
  level: should
  revisions: modern
  page: basic#statelessness
  text: The stdio server process is not started and stopped for each task, thread or conversation.
  unseen: The wire does not show where a conversation begins or ends.

- id: client-era.removed-methods
  level: advice
  revisions: modern
  page: changelog#major-changes
  text: Modern traffic has no initialize, ping, logging/setLevel, resources/subscribe or notifications/roots/list_changed.

- id: client-era.deprecated-features
  level: should
  revisions: modern
  page: deprecated
  text: A new implementation takes up no deprecated feature, and an existing one moves off them before they can be removed.
  unseen: The wire does not show whether an implementation is new or plans to migrate.

- id: client-era.trust-and-safety
  level: should
  revisions: all
  page: index#implementation-guidelines
  text: The application has consent flows, access controls, data protection and privacy by design, and documents its security implications.
  unseen: It names no behaviour that an exchange could contradict.
