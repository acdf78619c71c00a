- id: client-stdio/any-chunking
  title: Lines are read however the pipe splits them
  level: should
  transports: [stdio]
  requirements: [client-jsonrpc.valid-accepted, client-stdio.reads-any-chunking]
  why: One read is not one message.
  fix: Buffer bytes until a line feed, and decode only then.
  faults: [client-chokes-on-text]

- id: client-stdio/probe-first
  title: The first modern request is server/discover
  level: should
  revisions: modern
  transports: [stdio]
  requirements: [client-stdio.probe-first]
  why: A legacy server might act on any other.
  fix: Probe with server/discover.
  faults: [client-probes-with-a-list]

- id: client-stdio/stderr-tolerated
  title: Output on the server's stderr is not taken for a failure
  level: should
  revisions: 2025-11-25..
  transports: [stdio]
  requirements: [client-stdio.stderr-not-failure]
  why: That is where servers log.
  fix: Forward or ignore it, and keep it apart from stdout.
  faults: [client-minds-stderr]
