- id: client-logging.level-valid
  level: must
  revisions: modern
  page: server/utilities/logging#per-request-log-level
  text: A logLevel in _meta is one of the eight syslog levels.

- id: client-logging.set-level-shape
  level: must
  revisions: legacy
  page: server/utilities/logging#setting-log-level
  text: A logging/setLevel request names one of the eight syslog levels.

- id: client-logging.guarded
  level: should
  revisions: all
  page: server/utilities/logging#security
  text: Log data is validated, rate limited and watched for sensitive content, and access to it is controlled.
  unseen: It is internal to the implementation.
