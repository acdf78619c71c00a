- id: subscriptions.only-requested
  level: must
  revisions: modern
  page: basic/patterns/subscriptions#opening-a-stream
  text: A subscription carries only the notification types that its filter asks for.

- id: subscriptions.acknowledged-first
  level: must
  revisions: modern
  page: basic/patterns/subscriptions#acknowledgment
  text: The first message of an accepted subscription is notifications/subscriptions/acknowledged.

- id: subscriptions.acknowledgment-shape
  level: must
  revisions: modern
  page: basic/patterns/subscriptions#acknowledgment
  text: The acknowledgment has a notifications filter in the shape that the schema gives.

- id: subscriptions.acknowledged-subset
  level: advice
  revisions: modern
  page: basic/patterns/subscriptions#acknowledgment
  text: The acknowledged filter holds only what the client asked for and the server supports.

- id: subscriptions.subscription-id
  level: must
  revisions: modern
  page: basic/patterns/subscriptions#receiving-notifications
  text: Each notification of a subscription, the acknowledgment included, has the id of the listen request as subscriptionId in _meta.

- id: subscriptions.changes-only-on-subscription
  level: advice
  revisions: modern
  page: basic/patterns/subscriptions#receiving-notifications
  text: List changes and resource updates are sent on subscriptions only, and other notifications have no subscriptionId.

- id: subscriptions.concurrent
  level: advice
  revisions: modern
  page: basic/patterns/subscriptions#multiple-concurrent-subscriptions
  text: Several subscriptions can be open at once, each with its own id and filter.

- id: subscriptions.stays-open
  level: advice
  revisions: modern
  page: basic/transports/streamable-http#receiving-messages
  text: A subscription stays open until one side ends it, and over HTTP is an SSE stream.

- id: subscriptions.no-request-notifications
  level: advice
  revisions: modern
  page: basic/transports/streamable-http#receiving-messages
  text: Progress and other notifications about a request are not sent on a subscription.

- id: subscriptions.graceful-close
  level: should
  revisions: modern
  page: basic/patterns/subscriptions#graceful-closure
  text: A server that ends a subscription first answers the listen request with a complete result.

- id: subscriptions.close-result-shape
  level: must
  revisions: modern
  page: basic/patterns/subscriptions#graceful-closure
  text: The result that ends a subscription has the id of the listen request as subscriptionId in _meta.

- id: subscriptions.notification-shape
  level: must
  revisions: all
  page: server/resources#subscriptions
  text: A list change or resource update notification has the shape that the schema gives.

- id: subscriptions.subscribe-works
  level: advice
  revisions: legacy
  page: server/resources#subscriptions
  text: A server that declares resources.subscribe answers resources/subscribe and resources/unsubscribe for a listed resource.

- id: subscriptions.update-delivered
  level: advice
  revisions: all
  page: server/resources#subscriptions
  text: A change to a subscribed resource is announced with notifications/resources/updated.

- id: subscriptions.update-subscribed-only
  level: advice
  revisions: all
  page: server/resources#subscriptions
  text: An update names a resource that the client is subscribed to at the time, or a part of one.
