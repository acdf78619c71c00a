- id: client-icons/client-info
  title: clientInfo and its icons have their shapes
  level: must
  requirements: [client-icons.client-info-shape, client-icons.shape]
  why: Strict servers refuse the client.
  fix: Give `name` and `version` as strings, and an icon's `sizes` as an array.
  faults: [client-info-no-version]

- id: client-icons/server-info
  title: A serverInfo with icons and every other member is accepted
  level: must
  requirements: [client-jsonrpc.valid-accepted, client-era.server-info-inert]
  why: The client cannot connect to such a server at all.
  fix: Accept `sizes` as an array of strings, and ignore what you do not show.
  faults: [client-chokes-on-sizes]

- id: client-icons/tool-icons
  title: Tools with icons are accepted, even if one cannot be shown
  level: must
  requirements: [client-jsonrpc.valid-accepted, client-icons.oversized]
  why: The whole list is lost over a picture.
  fix: Skip an icon that you cannot use, and keep the tool.
  faults: [client-chokes-on-huge-icons]

- id: client-icons/no-credentials
  title: Icons are fetched without credentials
  level: must
  revisions: 2025-11-25..
  requirements: [client-icons.no-credentials]
  why: Whoever serves the icon gets them.
  fix: Fetch icons with a client that has no cookies, tokens or session id.
  faults: [client-icons-with-credentials]

- id: client-icons/safe-sources
  title: No icon is loaded by an unsafe scheme, or through a redirect to another origin
  level: must
  revisions: 2025-11-25..
  requirements: [client-icons.unsafe-scheme-refused, client-icons.no-cross-origin-redirect]
  why: A server could steer the client to any address.
  fix: Check the scheme, and follow no redirect that leaves the origin.
  faults: [client-icons-follow-redirects, client-icons-from-anywhere]

- id: client-icons/same-origin
  title: No icon is fetched from a foreign origin
  level: should
  revisions: 2025-11-25..
  requirements: [client-icons.origin-checked]
  why: A third party learns who uses the server.
  fix: Fetch icons only from the server's origin, or from domains that you trust.
  faults: [client-icons-from-anywhere]
