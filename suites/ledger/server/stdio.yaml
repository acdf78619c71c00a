- id: stdio.stdout-only-messages
  level: must
  revisions: all
  page: basic/transports/stdio
  earlier:
    2025-11-25: basic/transports#stdio
  text: Nothing but valid MCP messages is written to stdout.

- id: stdio.one-line-each
  level: must
  revisions: all
  page: basic/transports/stdio
  earlier:
    2025-11-25: basic/transports#stdio
  text: Each message is one line, ended by a newline and with none inside it.

- id: stdio.reads-any-chunking
  level: advice
  revisions: all
  page: basic/transports/stdio
  earlier:
    2025-11-25: basic/transports#stdio
  text: Messages are read by line, however the bytes are split or joined in the pipe.

- id: stdio.stderr-utf8
  level: advice
  revisions: all
  page: basic/transports/stdio
  earlier:
    2025-11-25: basic/transports#stdio
  text: What the server writes to stderr is UTF-8.

- id: stdio.exits-on-eof
  level: should
  revisions: modern
  page: basic/transports/stdio#shutdown
  text: The server exits promptly once its stdin is closed.

- id: stdio.exits-on-eof-legacy
  level: advice
  revisions: legacy
  page: basic/lifecycle#stdio
  text: The server exits once its stdin is closed, so that the client need not signal it.

- id: stdio.no-oauth
  level: should
  revisions: 2025-03-26..
  page: basic/authorization#protocol-requirements
  text: Over stdio, credentials come from the environment and not from the OAuth flow.
  unseen: How a process obtains credentials does not show on its standard streams.
