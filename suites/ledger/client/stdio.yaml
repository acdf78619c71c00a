- id: client-stdio.one-line-each
  level: must
  revisions: all
  page: basic/transports/stdio
  earlier:
    2025-11-25: basic/transports#stdio
  text: Each message is one line, ended by a newline and with none inside it.

- id: client-stdio.reads-any-chunking
  level: advice
  revisions: all
  page: basic/transports/stdio
  earlier:
    2025-11-25: basic/transports#stdio
  text: Messages are read by line, however the bytes are split or joined in the pipe.

- id: client-stdio.stdin-only-messages
  level: must
  revisions: all
  page: basic/transports/stdio
  earlier:
    2025-11-25: basic/transports#stdio
  text: Nothing but valid MCP messages is written to the server's stdin.

- id: client-stdio.stderr-not-failure
  level: should
  revisions: 2025-11-25..
  page: basic/transports/stdio
  earlier:
    2025-11-25: basic/transports#stdio
  text: Output on the server's stderr is not taken as a sign of failure.

- id: client-stdio.supported
  level: should
  revisions: legacy
  page: basic/transports
  text: The client supports the stdio transport where it can.
  unseen: The wire does not show whether a client could support it.

- id: client-stdio.no-responses
  level: must
  revisions: modern
  page: basic/transports/stdio#sending-messages
  text: The client writes no JSON-RPC responses.

- id: client-stdio.shutdown-order
  level: should
  revisions: all
  page: basic/transports/stdio#shutdown
  earlier:
    2025-11-25: basic/lifecycle#stdio
  text: To stop the server, the client closes its stdin, waits, and only then terminates it by force.

- id: client-stdio.restarts
  level: should
  revisions: modern
  page: basic/transports/stdio#unexpected-termination
  text: A server process that exits unexpectedly is started again.

- id: client-stdio.probe-first
  level: should
  revisions: modern
  page: basic/transports/stdio#backward-compatibility
  text: The client's first request is server/discover, with its preferred modern version.

- id: client-stdio.fallback-any-error
  level: must
  revisions: modern
  page: basic/transports/stdio#backward-compatibility
  text: A client of both eras falls back to initialize on any error that is not a recognised modern one, or on silence, and not on one code only.

- id: client-stdio.no-oauth
  level: should
  revisions: 2025-03-26..
  page: basic/authorization#protocol-requirements
  text: Over stdio, credentials come from the environment and not from the OAuth flow.
  unseen: How a process obtains credentials does not show on its standard streams.
