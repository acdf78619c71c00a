- id: client-logging/level
  title: A log level is one of the eight of syslog
  level: must
  requirements: [client-logging.level-valid, client-logging.set-level-shape]
  why: The server answers -32602.
  fix: Use debug, info, notice, warning, error, critical, alert or emergency.
  faults: [client-unknown-log-level]
  reference: [client-talkative]
