- id: stdio/only-messages
  title: Each line on stdout is one whole message
  level: must
  transports: [stdio]
  requirements: [stdio.stdout-only-messages, stdio.one-line-each]
  why: Clients parse every line, and many disconnect at the first that fails.
  fix: Write logs to stderr, and each message as compact JSON followed by one line feed.
  faults: [stdout-log-line, stdout-json-log, stdout-log-prefix, stdout-indented]

- id: stdio/split-write
  title: A message that arrives in pieces is read whole
  level: must
  transports: [stdio]
  once: true
  disruptive: true
  requirements: [stdio.reads-any-chunking, jsonrpc.request-answered]
  why: A pipe delivers any long message in pieces.
  fix: Collect bytes up to the line feed, and decode them only then.
  faults: [read-is-message]

- id: stdio/joined-write
  title: Messages that arrive together are each answered
  level: must
  transports: [stdio]
  once: true
  disruptive: true
  requirements: [stdio.reads-any-chunking, jsonrpc.request-answered, era.interleaved-requests]
  why: Clients send requests without waiting for earlier answers.
  fix: Serve every whole line in the buffer before you read again.
  faults: [first-line-only]

- id: stdio/crlf
  title: A line may end in CRLF
  level: advice
  transports: [stdio]
  once: true
  disruptive: true
  why: Clients on Windows may write their lines in text mode.
  fix: Leave the carriage return to the JSON parser, which takes it as white space.
  faults: [crlf-refused]

- id: stdio/exits-on-eof
  title: The server exits when its stdin is closed
  level: should
  revisions: modern
  transports: [stdio]
  once: true
  requirements: [stdio.exits-on-eof]
  why: It is the only portable way to stop a server, and one that ignores it is left running.
  fix: Stop timers and other work, and exit, at the end of input.
  faults: [outlives-stdin]

- id: stdio/exits-on-eof-legacy
  title: A legacy server exits when its stdin is closed
  level: advice
  revisions: legacy
  transports: [stdio]
  once: true
  requirements: [stdio.exits-on-eof-legacy]
  why: The client otherwise has to wait and then kill it.
  fix: Stop timers and other work, and exit, at the end of input.
  faults: [outlives-stdin]
  reference: [legacy-only]

- id: stdio/survives-discover
  title: A legacy server takes initialize after a server/discover probe
  level: advice
  revisions: legacy
  transports: [stdio]
  once: true
  why: Dual-era clients start every server that way.
  fix: Answer a request that comes before initialize with an error, and go on reading.
  faults: [crash-on-discover]
  reference: [legacy-only]
