- id: progress/shape
  title: A progress notification is well formed
  level: must
  requirements: [progress.notification-shape]
  why: Clients drop one that they cannot parse.
  fix: Send the token, with numbers as progress and total.
  faults: [progress-as-text]

- id: progress/increases
  title: Progress increases with each notification
  level: must
  requirements: [progress.increases]
  why: Clients take it as proof that work goes on.
  fix: Send a notification only when the value has grown.
  faults: [progress-stands-still]

- id: progress/within-total
  title: Progress does not pass its total
  level: advice
  requirements: [progress.within-total]
  why: A progress bar would overflow.
  fix: Raise the total, or leave it out.
  faults: [progress-past-total]

- id: progress/known-token
  title: Progress has the request's own token
  level: must
  provoked_by: [progress/any-token]
  requirements: [progress.known-token]
  why: Clients find the request by the exact token.
  fix: Echo the token with its JSON type, and send no progress without one.
  faults: [progress-token-as-text, progress-unasked]

- id: progress/stops-after-completion
  title: No progress follows the response
  level: must
  requirements: [progress.stops-after-completion]
  why: The client has forgotten the token, and reports an error.
  fix: Send every notification before the response.
  faults: [progress-after-response]

- id: progress/any-token
  title: Progress is reported for a token of either type, 0 included
  level: advice
  requirements: [progress.known-token]
  why: Some clients use the request's id as the token, and count from 0.
  fix: Test for the token's presence, not for its truth.
  faults: [progress-token-zero-dropped]
