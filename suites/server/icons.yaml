- id: icons/shape
  title: An icon has a URI as its src, and the shape that the schema gives
  level: must
  revisions: 2025-11-25..
  requirements: [icons.shape]
  why: Clients that validate the message refuse all of it, and may not connect.
  fix: Send icons as an array, with an absolute src, sizes as an array of strings, and light or dark as any theme.
  faults: [icon-sizes-as-string, icon-theme-unknown, icon-source-relative]

- id: icons/early-shape
  title: Icons on a revision that has none still have the shape of later ones
  level: advice
  revisions: ..2025-06-18
  why: Current clients read them by that shape on every revision, and refuse to connect.
  fix: Send sizes as an array of strings and src as a string, or leave icons out.
  faults: [icon-sizes-as-string]
  reference: [icons-on-every-revision]

- id: icons/safe-source
  title: An icon is an https or data URI, and holds no script
  level: advice
  revisions: 2025-11-25..
  requirements: [icons.safe-scheme]
  why: Clients must refuse other schemes, and are warned against script in SVG.
  fix: Serve the icon over https, or embed a plain image as a data URI.
  faults: [icon-source-javascript]

- id: icons/data-uri
  title: An icon's data URI holds an image in Base64
  level: advice
  revisions: 2025-11-25..
  requirements: [icons.data-uri]
  why: Clients cannot show anything else.
  fix: Write it like data:image/png;base64, followed by the encoded bytes.
  faults: [icon-data-broken]

- id: icons/type-matches
  title: An icon is of the image type that it declares
  level: advice
  revisions: 2025-11-25..
  requirements: [icons.type-matches]
  why: Clients check the bytes, and must refuse a mismatch.
  fix: Name the real type, in mimeType and in a data URI.
  faults: [icon-type-wrong]

- id: icons/sizes
  title: Each size of an icon is like 48x48, or any
  level: advice
  revisions: 2025-11-25..
  requirements: [icons.sizes-format]
  why: Clients pick an icon by its sizes.
  fix: Write width, x and height, or any for a scalable image.
  faults: [icon-size-in-pixels]

- id: icons/server-info-shape
  title: The serverInfo has a string name and version
  level: must
  requirements: [icons.server-info-shape]
  why: Clients that validate it refuse to connect.
  fix: Send both as strings, and each optional member with its proper type or not at all.
  faults: [server-info-without-version]

- id: icons/website-url
  title: The websiteUrl is an absolute URL
  level: advice
  revisions: 2025-11-25..
  requirements: [icons.website-url]
  why: Clients cannot link to anything else.
  fix: Start it with https://.
  faults: [website-url-without-scheme]

- id: icons/server-info-on-discover
  title: The result of server/discover names the server
  level: should
  revisions: modern
  requirements: [icons.server-info-on-discover]
  why: Clients have nothing else to show to the user or to log.
  fix: Add io.modelcontextprotocol/serverInfo to the result's _meta.
  faults: [discover-without-server-info]

- id: icons/server-info-on-results
  title: A server that names itself does so in every result
  level: should
  revisions: modern
  requirements: [icons.server-info-on-results]
  why: With no session, a result is all that tells which server answered.
  fix: Add io.modelcontextprotocol/serverInfo to the _meta of every result.
  faults: [call-without-server-info]
