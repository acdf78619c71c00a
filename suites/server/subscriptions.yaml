- id: subscriptions/acknowledged-first
  title: A subscription begins with its acknowledgment
  level: must
  revisions: modern
  requirements: [subscriptions.acknowledged-first]
  why: Clients wait for it before they rely on the subscription.
  fix: Send notifications/subscriptions/acknowledged before anything else.
  faults: [acknowledgment-late]

- id: subscriptions/shape
  title: Acknowledgments and notifications of change are well formed
  level: must
  provoked_by: [subscriptions/acknowledged-first]
  requirements: [subscriptions.acknowledgment-shape, subscriptions.notification-shape]
  why: Clients drop one that they cannot parse.
  fix: Put the granted filter in the acknowledgment, and a uri in each update.
  faults: [acknowledgment-without-filter]

- id: subscriptions/id
  title: Each message of a subscription has its id
  level: must
  revisions: modern
  provoked_by: [subscriptions/acknowledged-first]
  requirements: [subscriptions.subscription-id, subscriptions.close-result-shape]
  why: On stdio nothing else tells subscriptions apart.
  fix: Put the listen request's id, with its JSON type, in _meta as subscriptionId.
  faults: [subscription-id-as-text, change-untagged]

- id: subscriptions/only-requested
  title: A subscription carries only what its filter asks for
  level: must
  revisions: modern
  provoked_by: [subscriptions/acknowledged-first]
  requirements: [subscriptions.only-requested, subscriptions.no-request-notifications]
  why: The client has no handler for the rest.
  fix: Check each notification against the subscription's own filter.
  faults: [filter-ignored]

- id: subscriptions/acknowledged-subset
  title: The acknowledgment grants only what was asked for
  level: advice
  revisions: modern
  provoked_by: [subscriptions/acknowledged-first]
  requirements: [subscriptions.acknowledged-subset]
  why: Clients compare it with their request.
  fix: Acknowledge the part of the filter that you support.
  faults: [acknowledgment-too-wide]

- id: subscriptions/graceful-close
  title: A server that ends a subscription says so
  level: should
  revisions: modern
  transports: [http]
  provoked_by: [subscriptions/acknowledged-first]
  requirements: [subscriptions.graceful-close, cancellation.subscription-teardown]
  why: A stream that just ends looks like a lost connection, and clients reconnect.
  fix: Keep the stream open, or answer the listen request before closing it.
  faults: [subscription-dropped]
  reference: [subscriptions-brief]

- id: subscriptions/concurrent
  title: Several subscriptions can be open at once
  level: advice
  revisions: modern
  requirements: [subscriptions.concurrent, subscriptions.stays-open]
  why: Clients open one for each thing that they watch.
  fix: Keep each subscription under its own request id.
  faults: [one-subscription-only]

- id: subscriptions/silent-after-cancel
  title: A cancelled subscription gets no more notifications
  level: must
  revisions: modern
  transports: [stdio]
  disruptive: true
  requirements: [cancellation.silent-after-cancel]
  why: The client has forgotten the id, and the server keeps a listener that nobody will remove.
  fix: Remove the subscription when notifications/cancelled names its request.
  faults: [subscription-outlives-cancel]

- id: subscriptions/subscribe
  title: A listed resource can be subscribed to, and unsubscribed from
  level: advice
  revisions: legacy
  needs: [subscribe]
  requirements: [subscriptions.subscribe-works]
  why: Clients rely on the declared capability.
  fix: Implement resources/subscribe and resources/unsubscribe, or do not declare subscribe.
  faults: [unsubscribe-unknown]

- id: subscriptions/changes-declared
  title: Only declared kinds of change are announced
  level: should
  revisions: legacy
  requirements: [era.negotiated-capabilities, era.negotiated-capabilities-early, tools.list-changed-declared, prompts.list-changed-declared, resources.list-changed-declared]
  why: Clients listen only for the changes that were declared.
  fix: Declare listChanged or subscribe for what you announce.
  faults: [change-undeclared]
  reference: [subscriptions-brief]
