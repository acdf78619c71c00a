- id: client-icons.shape
  level: must
  revisions: 2025-11-25..
  page: basic#icons
  text: An icon has a src that is a URI, and any mimeType, sizes and theme have the types and values that the schema gives.

- id: client-icons.png-jpeg
  level: must
  revisions: 2025-11-25..
  page: basic#icons
  text: A client that shows icons supports PNG and JPEG.
  unseen: It concerns the user interface.

- id: client-icons.svg-webp
  level: should
  revisions: 2025-11-25..
  page: basic#icons
  text: A client that shows icons supports SVG and WebP.
  unseen: It concerns the user interface.

- id: client-icons.unsafe-scheme-refused
  level: must
  revisions: 2025-11-25..
  page: basic#icons
  text: An icon whose URI is neither https nor data is not loaded.

- id: client-icons.no-cross-origin-redirect
  level: must
  revisions: 2025-11-25..
  page: basic#icons
  text: An icon fetch follows no redirect to another scheme or origin.

- id: client-icons.no-credentials
  level: must
  revisions: 2025-11-25..
  page: basic#icons
  text: An icon is fetched without cookies, an Authorization header or other credentials.

- id: client-icons.origin-checked
  level: must
  revisions: 2025-11-25..
  page: basic#icons
  text: The client checks that an icon's URL has the server's origin, or a domain that it trusts, before fetching it.

- id: client-icons.oversized
  level: must
  revisions: 2025-11-25..
  page: basic#icons
  text: Huge or malformed icons do not exhaust the client.

- id: client-icons.content-checked
  level: must
  revisions: 2025-11-25..
  page: basic#icons
  text: Icon bytes are treated as untrusted, checked against an allowlist of types by content, and kept from running scripts.
  unseen: It concerns the user interface.

- id: client-icons.client-info-shape
  level: must
  revisions: all
  page: schema#implementation
  earlier:
    2025-03-26: basic/lifecycle#initialization
  text: The clientInfo object has a string name and version, and its other members have the types that the schema gives.
