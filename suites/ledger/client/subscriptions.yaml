- id: client-subscriptions.request-shape
  level: must
  revisions: modern
  page: basic/patterns/subscriptions#opening-a-stream
  text: A subscriptions/listen request has a notifications filter in the shape that the schema gives.

- id: client-subscriptions.acknowledgment-checked
  level: should
  revisions: modern
  page: basic/patterns/subscriptions#acknowledgment
  text: The client copes when the acknowledgment leaves out types that it asked for.

- id: client-subscriptions.correlated
  level: must
  revisions: modern
  page: basic/patterns/subscriptions#receiving-notifications
  text: On stdio, notifications are matched to their subscription by subscriptionId.
  unseen: Which listener a notification is handed to stays inside the client.

- id: client-subscriptions.resubscribes
  level: must
  revisions: modern
  page: basic/patterns/subscriptions#graceful-closure
  text: After a stdio server is restarted, the client sends subscriptions/listen again for what it still wants.
