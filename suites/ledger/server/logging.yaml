- id: logging.capability-declared
  level: must
  revisions: all
  page: server/utilities/logging#capabilities
  text: A server that sends notifications/message declares the logging capability.

- id: logging.message-shape
  level: must
  revisions: all
  page: server/utilities/logging#log-message-notifications
  text: A log notification has data and one of the eight syslog levels, and any logger is a string.

- id: logging.opt-in
  level: must
  revisions: modern
  page: server/utilities/logging#per-request-log-level
  text: No log notification is sent for a request without logLevel in its _meta.

- id: logging.request-scoped
  level: must
  revisions: modern
  page: server/utilities/logging#per-request-log-level
  text: A log notification goes only on the response stream of the request that set the level, never on a subscription.

- id: logging.level-respected
  level: advice
  revisions: modern
  page: server/utilities/logging#per-request-log-level
  text: Log notifications are at or above the requested level, and come before the response.

- id: logging.set-level
  level: advice
  revisions: legacy
  page: server/utilities/logging#setting-log-level
  text: A server that declares logging answers a valid logging/setLevel with an empty result.

- id: logging.set-level-respected
  level: advice
  revisions: legacy
  page: server/utilities/logging#setting-log-level
  text: After logging/setLevel, only messages at or above that level are sent.

- id: logging.invalid-level
  level: should
  revisions: all
  page: server/utilities/logging#error-handling
  text: A request that names an unknown log level gets error -32602.

- id: logging.internal-error
  level: should
  revisions: all
  page: server/utilities/logging#error-handling
  text: An internal or configuration failure in logging is reported as error -32603.
  unseen: A client cannot cause or recognise such a failure.

- id: logging.rate-limited
  level: should
  revisions: all
  page: server/utilities/logging#implementation-considerations
  text: Log messages are rate limited.
  unseen: No rate is specified, so no observed rate is too high.

- id: logging.useful
  level: should
  revisions: all
  page: server/utilities/logging#implementation-considerations
  text: Log messages give relevant context under consistent logger names.
  unseen: Relevance is for a reader to judge.

- id: logging.no-secrets
  level: must
  revisions: all
  page: server/utilities/logging#security
  text: Log messages hold no credentials or secrets.

- id: logging.no-private-details
  level: must
  revisions: all
  page: server/utilities/logging#security
  text: Log messages hold no personal data, and no internal details that would help an attacker.
  unseen: The wire does not show which data is personal or would help an attacker.

- id: logging.guarded
  level: should
  revisions: all
  page: server/utilities/logging#security
  text: Log data is validated, rate limited and watched for sensitive content, and access to it is controlled.
  unseen: It is internal to the implementation.
