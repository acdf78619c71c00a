- id: icons.shape
  level: must
  revisions: 2025-11-25..
  page: basic#icons
  text: An icon has a src that is a URI, and any mimeType, sizes and theme have the types and values that the schema gives.

- id: icons.safe-scheme
  level: advice
  revisions: 2025-11-25..
  page: basic#icons
  text: An icon's src is an https or data URI, since clients refuse other schemes.

- id: icons.data-uri
  level: advice
  revisions: 2025-11-25..
  page: basic#icons
  text: An icon given as a data URI holds valid Base64 image data.

- id: icons.same-origin
  level: advice
  revisions: 2025-11-25..
  page: basic#icons
  text: An icon's URL has the server's own origin, since clients are told to check that.

- id: icons.type-matches
  level: advice
  revisions: 2025-11-25..
  page: basic#icons
  text: An icon's bytes match its declared MIME type, since clients refuse a mismatch.

- id: icons.portable-type
  level: advice
  revisions: 2025-11-25..
  page: basic#icons
  text: At least one icon is PNG or JPEG, the only types that every client which shows icons supports.

- id: icons.consumer-precautions
  level: must
  revisions: 2025-11-25..
  page: basic#icons
  text: A server that loads a client's icons takes only https and data URIs, sends no credentials, and treats the bytes as untrusted.
  unseen: Loading an icon is optional, and what a server fetches does not cross this wire.

- id: icons.sizes-format
  level: advice
  revisions: 2025-11-25..
  page: schema#icon
  text: Each of an icon's sizes is a width and height such as 48x48, or the word any.

- id: icons.server-info-shape
  level: must
  revisions: all
  page: schema#implementation
  earlier:
    2025-03-26: basic/lifecycle#initialization
  text: The serverInfo object has a string name and version, and its other members have the types that the schema gives.

- id: icons.website-url
  level: advice
  revisions: 2025-11-25..
  page: schema#implementation
  text: The websiteUrl in serverInfo, if any, is an absolute URL.

- id: icons.server-info-on-results
  level: should
  revisions: modern
  page: basic#meta
  text: Every result has serverInfo in its _meta, unless the server is configured to leave it out.

- id: icons.server-info-on-discover
  level: should
  revisions: modern
  page: server/discover#discoverresult
  text: The server/discover result has serverInfo in its _meta.
