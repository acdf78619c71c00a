- id: caching/hints
  title: Each cacheable result has a ttlMs from 0 up, and a cacheScope of public or private
  level: must
  revisions: modern
  requirements: [caching.hints-present, caching.ttl-non-negative, caching.scope-value]
  why: Clients that validate the result throw it away, and others cannot cache it.
  fix: Add both to server/discover, resources/read and every page of each list; 0 and private are always safe.
  faults: [read-without-ttl, later-page-without-scope, ttl-negative, scope-unknown]

- id: caching/interim-unhinted
  title: A result that asks for input has no cache hints
  level: advice
  revisions: modern
  requirements: [caching.no-hints-on-interim]
  why: A cache that goes by the hints would keep the question in place of the answer.
  fix: Add the hints to complete results only.
  faults: [interim-result-hinted]

- id: caching/scope-same-on-pages
  title: All pages of a list have the same cacheScope
  level: must
  revisions: modern
  requirements: [caching.scope-same-on-pages]
  why: A shared cache would hold part of a list that is private.
  fix: Choose the scope for the list as a whole.
  faults: [scope-changes-on-later-pages]
