- id: client-caching/bad-ttl
  title: A negative ttlMs does no harm
  level: should
  revisions: modern
  requirements: [client-caching.bad-ttl-is-zero]
  why: It only means that the result is not to be kept.
  fix: Take a missing or negative `ttlMs` for 0.
  faults: [client-chokes-on-negative-ttl]
