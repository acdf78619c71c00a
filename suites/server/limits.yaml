- id: limits/exceeded
  title: Answers stay within the size and depth that the harness reads
  level: advice
  why: What lies past a limit is not judged, and clients have limits of their own.
  fix: Send large lists in pages, link to large content, and flatten deep values.
  faults: [nested-too-deep]
