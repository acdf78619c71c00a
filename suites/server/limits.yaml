- id: limits/exceeded
  title: Answers stay within the size and depth that the harness reads
  level: advice
  why: What lies past a limit is not judged, and clients have limits of their own.
  fix: Send large lists in pages, link to large content, and flatten deep values.
  faults: [nested-too-deep]

- id: limits/list-ends
  title: Each list ends within the pages and entries that the harness reads
  level: advice
  why: What lies past the limit is not judged, and a client that lists everything may never finish.
  fix: Leave `nextCursor` out of the last page, and offer a template in place of a huge list of resources.
  faults: [pages-without-end]
