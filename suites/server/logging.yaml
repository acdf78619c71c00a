- id: logging/shape
  title: A log notification is well formed
  level: must
  requirements: [logging.message-shape]
  why: Clients drop one that they cannot parse.
  fix: Send data and one of the eight syslog levels.
  faults: [log-level-unknown]

- id: logging/declared
  title: A server that logs declares logging
  level: must
  provoked_by: [logging/level-respected]
  requirements: [logging.capability-declared]
  why: Clients offer no way to choose a level otherwise.
  fix: Add logging to the capabilities, or log to stderr.
  faults: [logging-undeclared]

- id: logging/opt-in
  title: A request that names no level gets no logs
  level: must
  revisions: modern
  provoked_by: [logging/level-respected]
  requirements: [logging.opt-in]
  why: The client has not asked for them.
  fix: Send logs only if the request's _meta has a logLevel.
  faults: [logs-unasked]

- id: logging/request-scoped
  title: Logs are sent only as part of a request
  level: must
  revisions: modern
  provoked_by: [subscriptions/acknowledged-first]
  requirements: [logging.request-scoped]
  why: A level is chosen for one request, so nobody has asked for other logs.
  fix: Log before the response and on its stream, never on a subscription.
  faults: [log-on-subscription]

- id: logging/no-secrets
  title: Logs hold no credentials
  level: must
  requirements: [logging.no-secrets]
  why: Clients show and store logs.
  fix: Remove tokens and keys from what you log.
  faults: [log-holds-token]

- id: logging/set-level
  title: Each of the eight levels can be set
  level: advice
  revisions: legacy
  needs: [logging]
  once: true
  requirements: [logging.set-level]
  why: Clients set a level as soon as they see the capability.
  fix: Answer logging/setLevel with an empty result.
  faults: [log-level-notice-refused]

- id: logging/invalid-level
  title: An unknown log level gets -32602
  level: should
  needs: [logging]
  disruptive: true
  requirements: [logging.invalid-level]
  why: A typing mistake would silently change what is logged.
  fix: Check the level against the eight syslog names.
  faults: [log-level-ignored]

- id: logging/level-respected
  title: Logs below the chosen level are not sent
  level: advice
  requirements: [logging.level-respected, logging.set-level-respected]
  why: The client is flooded with what it asked not to get.
  fix: Compare the severity of each message with the chosen level.
  faults: [log-level-ignored]
