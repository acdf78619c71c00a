- id: headers/version-missing
  title: A modern request without MCP-Protocol-Version is not served as modern
  level: must
  revisions: modern
  transports: [http]
  requirements: [headers.version-required]
  why: Intermediaries trust the mirrored headers only where this one says that the server checks them.
  fix: Answer 400 with -32020 when a request has a version in `_meta` and no MCP-Protocol-Version.
  faults: [version-header-not-required]

- id: headers/version-mismatch
  title: An MCP-Protocol-Version that differs from the body is refused
  level: must
  revisions: modern
  transports: [http]
  requirements: [headers.version-matches-body]
  why: The two ends would disagree on which revision's rules apply.
  fix: Compare the header with the version in `_meta`, and answer 400 with -32020 if they differ.
  faults: [version-header-ignored]
  steps:
    - from: every
      headers: {MCP-Protocol-Version: '2099-01-01'}
      expect: {status: 400, error: [-32020, -32022]}
    - from: any
      set: {/params/_meta/io.modelcontextprotocol~1protocolVersion: '2099-01-01'}
      headers: {MCP-Protocol-Version: '${revision}'}
      expect: {status: 400, error: [-32020, -32022]}

- id: headers/version-mismatch-legacy
  title: A modern body under a legacy MCP-Protocol-Version is refused as a mismatch
  level: must
  revisions: modern
  transports: [http]
  requirements: [headers.version-matches-body]
  why: A dual-era client takes any other error to mean that the server is legacy, and falls back.
  fix: Choose the era by the body's `_meta`, not by the header, and answer 400 with -32020 if they disagree.
  faults: [version-header-picks-era]

- id: headers/method-missing
  title: A request without Mcp-Method is refused
  level: must
  revisions: modern
  transports: [http]
  requirements: [headers.method-required, headers.mismatch-error]
  why: A request that leaves the header out would slip past a proxy's rules for its method.
  fix: Answer 400 with -32020 when Mcp-Method is missing, whatever the method.
  faults: [method-header-ignored, mismatch-with-status-200, mismatch-with-other-code]
  steps:
    - from: every
      headers: {Mcp-Method: null}
      expect: {status: 400, error: -32020}

- id: headers/method-mismatch
  title: An Mcp-Method that differs from the body is refused
  level: must
  revisions: modern
  transports: [http]
  requirements: [headers.method-matches-body, headers.mismatch-error]
  why: A proxy that routes or authorizes by the header would act on one request while the server runs another.
  fix: Compare the whole of Mcp-Method, undecoded, with `method`, and answer 400 with -32020 if they differ.
  faults: [method-header-ignored, headers-compared-by-prefix]

- id: headers/name-missing
  title: A call, prompt or read without Mcp-Name is refused
  level: must
  revisions: modern
  transports: [http]
  requirements: [headers.name-required, headers.mismatch-error]
  why: A request that leaves the header out would slip past a proxy's rules for its tool, prompt or resource.
  fix: Answer 400 with -32020 when tools/call, prompts/get or resources/read has no Mcp-Name.
  faults: [name-header-ignored]
  steps:
    - from: named
      headers: {Mcp-Name: null}
      expect: {status: 400, error: -32020}

- id: headers/name-mismatch
  title: An Mcp-Name that differs from the body is refused
  level: must
  revisions: modern
  transports: [http]
  requirements: [headers.name-matches-body, headers.mismatch-error]
  why: A proxy that routes or authorizes by the header would act on one request while the server runs another.
  fix: Compare the decoded Mcp-Name with `params.name` or `params.uri`, and answer 400 with -32020 if they differ.
  faults: [name-header-ignored, name-header-ignored-on-reads, headers-compared-by-prefix]

- id: headers/checked-everywhere
  title: Headers are also compared on subscriptions, completions and retries
  level: must
  revisions: modern
  transports: [http]
  requirements: [headers.method-matches-body, headers.name-matches-body]
  why: One path that skips the comparison is enough to get past a proxy that authorizes by the headers.
  fix: Compare the headers with the body once, before the request is routed.
  faults: [headers-ignored-on-listen, name-header-ignored-on-retries]

- id: headers/values-keep-case
  title: A header value that differs only in case is refused
  level: must
  revisions: modern
  transports: [http]
  requirements: [headers.values-keep-case]
  why: A proxy compares exactly, so a re-cased value would pass its rules and still be served.
  fix: Compare header values with the body byte for byte.
  faults: [header-values-ignore-case]

- id: headers/names-ignore-case
  title: Header names are read in any case
  level: must
  revisions: modern
  transports: [http]
  requirements: [headers.names-ignore-case]
  why: HTTP libraries and proxies change the case of header names freely.
  fix: Look headers up without regard to case.
  faults: [header-names-case-sensitive]

- id: headers/base64-decoded
  title: A base64-wrapped Mcp-Name is decoded before it is compared
  level: must
  revisions: modern
  transports: [http]
  requirements: [headers.base64-decoded]
  why: Clients must wrap any name or URI that is not plain ASCII, and could never reach it.
  fix: Decode a value between `=?base64?` and `?=` as UTF-8, then compare it with the body.
  faults: [base64-not-decoded]

- id: headers/base64-checked
  title: A wrapped Mcp-Name that is wrong or not base64 is refused
  level: must
  revisions: modern
  transports: [http]
  requirements: [headers.name-matches-body, headers.invalid-characters]
  why: Wrapping would be a way round the comparison.
  fix: Decode strictly, and answer 400 with -32020 if that fails or the result differs from the body.
  faults: [base64-trusted, base64-lenient]

- id: headers/base64-markers
  title: Only a value with both markers, in lower case, is decoded
  level: must
  revisions: modern
  transports: [http]
  requirements: [headers.base64-markers-exact]
  why: A proxy that follows the specification reads such a value as it stands, and so sees another name.
  fix: Decode only values that start with `=?base64?` and end with `?=`, exactly so.
  faults: [base64-markers-ignore-case]

- id: headers/base64-padding
  title: Base64 without its padding is refused
  level: advice
  revisions: modern
  transports: [http]
  requirements: [headers.invalid-characters]
  why: Decoders differ on it, so a proxy and the server may read different values.
  fix: Require padded base64.
  faults: [base64-lenient]

- id: headers/surrounding-space
  title: White space around a header value is not part of it
  level: advice
  revisions: modern
  transports: [http]
  why: HTTP allows it, and some proxies add it.
  fix: Trim spaces and tabs from header values before comparing.
  faults: [padded-header-refused]

- id: headers/repeated
  title: A second, different Mcp-Method is refused
  level: advice
  revisions: modern
  transports: [http]
  requirements: [headers.method-matches-body]
  why: A proxy may read the last value while the server reads the first.
  fix: Refuse a mirrored header that comes more than once.
  faults: [method-header-ignored]

- id: headers/correct-accepted
  title: Headers that agree with the body are not called a mismatch
  level: must
  revisions: modern
  transports: [http]
  provoked_by: [headers/param-values]
  requirements: [jsonrpc.defined-code-meaning, headers.base64-decoded, headers.param-absent]
  why: No conforming client could make the request.
  fix: Expect a header only for an argument that is present and not null, and decode it before comparing.
  faults: [param-header-always-required, base64-not-decoded]

- id: headers/param-missing
  title: A call without the Mcp-Param header of an argument is refused
  level: must
  revisions: modern
  transports: [http]
  needs: [tools]
  requirements: [headers.param-required]
  why: A request that leaves the header out would slip past a proxy's rules for that argument.
  fix: Answer 400 with -32020 when an argument with `x-mcp-header` has a value and no header.
  faults: [param-headers-not-required]

- id: headers/param-mismatch
  title: An Mcp-Param header that differs from its argument is refused
  level: must
  revisions: modern
  transports: [http]
  needs: [tools]
  requirements: [headers.param-matches-body, headers.values-keep-case]
  why: A proxy that routes or authorizes by the header would act on one request while the server runs another.
  fix: Compare each decoded Mcp-Param header with its argument, of any type, and answer 400 with -32020 if they differ.
  faults: [param-headers-ignored, header-values-ignore-case]

- id: headers/param-base64
  title: A base64-wrapped Mcp-Param header is decoded and then compared
  level: must
  revisions: modern
  transports: [http]
  needs: [tools]
  requirements: [headers.base64-decoded, headers.param-matches-body, headers.base64-markers-exact]
  why: Clients wrap values that HTTP cannot carry; wrapping must neither break a call nor skip the comparison.
  fix: Decode strictly what has both markers, then compare it with the argument.
  faults: [base64-not-decoded, base64-trusted, base64-lenient]

- id: headers/param-values
  title: Calls are answered whatever a mirrored argument holds, and without it
  level: must
  revisions: modern
  transports: [http]
  needs: [tools]
  requirements: [jsonrpc.request-answered, headers.param-absent]
  why: Real arguments have accents, line breaks and edge spaces, or are null or left out.
  fix: Decode wrapped values as UTF-8 without failing on any text.
  faults: [wrapped-param-crashes]

- id: headers/param-raw-characters
  title: An Mcp-Param header with unwrapped non-ASCII bytes is refused
  level: must
  revisions: modern
  transports: [http]
  needs: [tools]
  requirements: [headers.invalid-characters]
  why: Proxies decode such bytes in different ways.
  fix: Answer 400 with -32020 when a recognised Mcp-Param header has bytes outside visible ASCII, space and tab.
  faults: [param-headers-ignored]

- id: headers/param-integer
  title: An integer argument is compared with its header by value
  level: should
  revisions: modern
  transports: [http]
  needs: [tools]
  requirements: [headers.integer-compared-numerically]
  why: Some JSON libraries write 42 as 42.0.
  fix: Parse the header as a number before comparing it with an integer argument.
  faults: [integer-header-compared-as-text]

- id: headers/param-without-argument
  title: An Mcp-Param header whose argument is absent is refused
  level: advice
  revisions: modern
  transports: [http]
  needs: [tools]
  requirements: [headers.param-matches-body]
  why: A proxy would route or authorize by a value that the call does not have.
  fix: Answer 400 with -32020 when a declared Mcp-Param header comes without its argument.
  faults: [param-headers-ignored]

- id: headers/param-unknown
  title: An Mcp-Param header that the tool does not declare is ignored
  level: advice
  revisions: modern
  transports: [http]
  needs: [tools]
  requirements: [headers.param-unknown-ignored]
  why: A client with an older tool list may send one.
  fix: Check only the headers that the tool's schema declares.
  faults: [unknown-param-header-refused]
  steps:
    - from: tool
      headers: {Mcp-Param-Mcpassay-Unknown: x}
      expect: {answer: result}

- id: headers/annotation-valid
  title: Every x-mcp-header annotation is valid
  level: must
  revisions: modern
  needs: [tools]
  requirements: [headers.annotation-token, headers.annotation-unique, headers.annotation-type, headers.annotation-reachable]
  why: Clients must drop a tool that has an invalid one.
  fix: Use a unique HTTP token, on a string, integer or boolean that is reached through `properties` alone.
  faults: [annotation-not-a-token, annotation-repeated, annotation-on-number, annotation-in-array]

- id: headers/annotation-not-secret
  title: No password, key or token travels as a header
  level: should
  revisions: modern
  needs: [tools]
  requirements: [headers.annotation-not-sensitive]
  why: Every proxy on the way can read and log headers.
  fix: Take `x-mcp-header` off that parameter.
  faults: [annotation-on-password]

- id: headers/version-unsupported
  title: An unknown or malformed MCP-Protocol-Version gets status 400
  level: must
  revisions: 2025-06-18..2025-11-25
  transports: [http]
  requirements: [headers.version-unsupported-400]
  why: The client would go on as if the server spoke that version.
  fix: Check the header on every request after initialize, and answer 400 if the version is not supported.
  faults: [legacy-version-header-ignored]
  steps:
    - from: every
      headers: {MCP-Protocol-Version: '2001-01-01'}
      expect: {status: 400}
    - from: any
      headers: {MCP-Protocol-Version: not-a-version}
      expect: {status: 400}

- id: headers/version-default
  title: A request without MCP-Protocol-Version is served
  level: should
  revisions: 2025-06-18..2025-11-25
  transports: [http]
  requirements: [headers.version-default]
  why: Clients from before the header never send it.
  fix: Without the header, use the session's version, or else 2025-03-26.
  faults: [legacy-version-header-required]
