- id: roots/request-shape
  title: A roots/list request is well formed
  level: must
  requirements: [roots.request-shape, mrtr.request-kinds]
  why: Clients validate it before they answer.
  fix: Leave params out, or send an object.
  faults: [roots-params-list]

- id: roots/declared
  title: Roots are asked for only if declared
  level: must
  revisions: 2025-06-18..
  provoked_by: [mrtr/missing-capability, elicitation/unable-client]
  requirements: [roots.capability-checked, mrtr.declared-only, era.negotiated-capabilities]
  why: A client without it can only fail the call.
  fix: Check the client's roots capability first.
  faults: [input-capabilities-assumed]

- id: roots/declared-early
  title: Roots are asked for only if declared
  level: should
  revisions: ..2025-03-26
  provoked_by: [elicitation/unable-client]
  requirements: [roots.capability-checked, era.negotiated-capabilities-early]
  why: A client without it can only fail the call.
  fix: Check the client's roots capability first.
  faults: [input-capabilities-assumed]

- id: roots/unavailable-handled
  title: An empty list of roots is handled
  level: should
  once: true
  requirements: [roots.unavailable-handled]
  why: A client with no folder open has no roots.
  fix: Do without roots, or fail with a clear message.
  faults: [no-roots-crashes]

- id: roots/list-changed-handled
  title: A change of roots does no harm
  level: should
  revisions: legacy
  transports: [http, sse]
  once: true
  disruptive: true
  requirements: [roots.list-changed-handled]
  why: Clients announce it whenever a folder is opened.
  fix: Ask for the roots again, or ignore the notification.
  faults: [roots-change-crashes]
