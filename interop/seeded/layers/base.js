// Faults in the JSON-RPC envelope, error codes, `_meta`, version negotiation, the lifecycle and icons.
import { setTimeout as sleep } from 'node:timers/promises';
import { META, MODERN, failure, isResponse } from '../exchange.js';
import { PNG } from '../notebook.js';
import { LAST_LEGACY, called, counter, entry, error, notification, on, precede, recode, restatus, result } from './define.js';

/** @import { Exchange, Hooks, Json } from '../exchange.js' */

const base = on('2026-07-28/basic/index');
const oldBase = on('2025-11-25/basic/index');
const versions = on('2026-07-28/basic/versioning');
const lifecycle = on('2025-11-25/basic/lifecycle');
const ping = on('2025-11-25/basic/utilities/ping');
const [CAPABILITIES, SERVER_INFO] = [`${META}clientCapabilities`, `${META}serverInfo`];
const served = counter();
/** @type {Set<Exchange>} */
const inFlight = new Set();
/** The error of the latest response, if it had one. @type {Json} */
let lastError;

/** Serves a request whose header and body agree on any version. @param {(x: Exchange) => unknown} when @returns {Hooks} */
const anyVersion = (when) => ({
  when: (x) => x.headers.get('mcp-protocol-version') === x.meta[`${META}protocolVersion`] && when(x),
  before: (x) => x.headers.set('mcp-protocol-version', (x.body.params._meta[`${META}protocolVersion`] = MODERN)),
});

export default [
  base.must('jsonrpc-missing-on-errors', 'unknown-method', 'Error responses have no jsonrpc member.', { edit: (m) => m.error && delete m.jsonrpc }),
  oldBase.must('jsonrpc-number-on-templates', 'templates', 'The template list says jsonrpc 2, as a number.', { edit: (m) => m.result?.resourceTemplates && (m.jsonrpc = 2) }),
  oldBase.must('null-error-beside-result', 'prompt', 'A prompt comes with both a result and a null error.', { edit: (m) => m.result?.messages && (m.error = null) }),
  base.must('id-digits-become-number', 'ids', 'A string id made of digits comes back as a number.', { edit: (m) => isResponse(m) && /^\d+$/.test(m.id) && (m.id = Number(m.id)) }),
  oldBase.must('id-zero-becomes-null', 'ids', 'The id 0 comes back as null.', { edit: (m) => isResponse(m) && m.id === 0 && (m.id = null) }),
  base.must('id-cut-to-32-bits', 'ids', 'Integer ids wrap at 32 bits.', { edit: (m) => typeof m.id === 'number' && (m.id |= 0) }),
  base.must('stdio-id-negative-loses-sign', 'ids', 'A negative id comes back positive.', { edit: (m) => typeof m.id === 'number' && (m.id = Math.abs(m.id)) }),
  oldBase.must('id-non-ascii-mangled', 'ids', 'Non-ASCII characters of an id come back as question marks.', { edit: (m) => typeof m.id === 'string' && (m.id = m.id.replace(/[\u0080-\uffff]/g, '?')) }),
  base.must('id-empty-taken-for-notification', 'ids', 'A request with the empty string as its id gets a bare 202.', { before: (x) => x.id === '' && x.answer(202) }),
  base.must('id-lost-on-invalid-params', 'bad-prompt', 'Errors with code -32602 omit an id that was readable.', error(-32602, (m) => delete m.id)),
  base.must('id-crossed-under-concurrency', 'concurrent', 'While requests overlap, a response takes the id of the newest.', {
    when: (x) => x.id !== undefined && x.method !== 'subscriptions/listen',
    before: (x) => inFlight.add(x) && sleep(15),
    edit(m, x) {
      if (!isResponse(m)) return;
      if (x.method === 'tools/list' || x.method === 'tools/call') m.id = [...inFlight].at(-1)?.id;
      inFlight.delete(x);
    },
  }),
  oldBase.must('stdio-answers-twice', 'read', 'Each resource read is answered twice.', { expand: (m) => (m.result?.contents ? [m, m] : [m]) }),
  oldBase.must('stdio-answers-notification', 'notify', 'An unknown notification draws an error response.', {
    before: (x) => x.id === undefined && typeof x.method === 'string' && !/initialized|cancelled|progress|roots/.test(x.method) && x.answer(200, failure(null, -32601, 'Method not found')),
  }),
  base.must('notification-has-null-id', 'count', 'Notifications carry a null id.', { edit: (m) => m.method && (m.id = null) }),
  oldBase.must('error-code-is-string', 'bad-prompt', 'A prompt error has its code as a string.', error(-32602, (m, x) => x.method === 'prompts/get' && (m.error.code = '-32602'))),
  base.must('error-without-message', 'unknown-method', 'The unknown-method error has no message.', error(-32601, (m) => delete m.error.message)),
  oldBase.must('stdio-unknown-method-is-internal', 'unknown-method', 'An unknown method gets -32603.', recode('*', -32601, -32603)),
  oldBase.must('stdio-unknown-method-ignored', 'unknown-method', 'An unknown method is never answered.', { expand: (m, x) => (m.error?.code === -32601 && x.revision ? [] : [m]) }),
  base.must('parse-error-is-internal', 'broken-json', 'Broken JSON gets -32603.', { bothEras: true, ...recode('*', -32700, -32603) }),
  base.must('accepts-jsonrpc-1', 'jsonrpc-1', 'A request with a wrong or missing jsonrpc member is served.', { before: (x) => x.method && (x.body.jsonrpc = '2.0') }),
  base.must('accepts-null-id', 'null-id', 'A request with a null id is served.', { when: (x) => x.id === null, before: (x) => (x.body.id = 1), edit: (m) => isResponse(m) && (m.id = null) }),
  base.must('undefined-reserved-code', 'bad-tool', 'An unknown tool gets -32050, which the specification reserves.', recode('tools/call', -32602, -32050)),
  base.should('legacy-range-code', 'bad-tool', 'An unknown tool gets -32004, from the retired range.', recode('tools/call', -32602, -32004)),
  base.must('result-type-missing-on-completion', 'complete', 'Completions have no resultType.', result('completion/complete', (r) => delete r.resultType)),
  base.must('result-type-missing-on-tool-error', 'bad-arguments', 'Tool errors have no resultType.', result('tools/call', (r) => r.isError && delete r.resultType)),
  base.must('result-type-invented', 'prompt', 'Prompts have the resultType "success".', result('prompts/get', (r) => (r.resultType = 'success'))),
  base.must('stdio-result-type-lost-later', 'repeat', 'From the sixth result of a process on, there is no resultType.', result('*', (r) => served() > 5 && delete r.resultType)),
  base.must('meta-capabilities-optional', 'no-capabilities', 'A request without client capabilities is served.', { before: (x) => x.meta[`${META}protocolVersion`] && (x.body.params._meta[CAPABILITIES] ??= {}) }),
  base.must('meta-client-info-required', 'no-client-info', 'A request without the optional client info is refused.', { before: (x) => x.meta[CAPABILITIES] && !x.meta[`${META}clientInfo`] && x.refuse(400, -32602) }),
  base.must('meta-missing-is-200', 'no-capabilities', 'A request that lacks required _meta is refused under HTTP 200.', restatus(-32602, 200)),
  base.must('meta-missing-is-invalid-request', 'no-capabilities', 'A request that lacks required _meta gets -32600.', error(-32602, (m, x) => x.status === 400 && (m.error.code = -32600))),
  base.must('meta-key-malformed', 'echo', 'Tool results have a _meta key whose prefix starts with a digit.', result('tools/call', (r) => (r._meta = { ...r._meta, '3com.example/cost': 1 }))),
  base.must('meta-traceparent-malformed', 'echo', 'Results have a traceparent that is not in the W3C format.', result('*', (r) => (r._meta = { ...r._meta, traceparent: 'trace-17' }))),
  base.should('server-info-missing-on-read', 'read', 'Resource reads do not name the server.', result('resources/read', (r) => delete r._meta?.[SERVER_INFO])),
  base.must('server-info-without-version', 'tools', 'The server info has no version.', result('*', (r) => delete r._meta?.[SERVER_INFO]?.version)),
  base.must('capability-error-is-200', 'greet-unable', 'The missing-capability error comes under HTTP 200.', restatus(-32021, 200)),
  base.must('capability-error-without-data', 'greet-unable', 'The missing-capability error does not say what is missing.', error(-32021, (m) => delete m.error.data)),
  base.must('icon-sizes-is-string', 'prompts', 'A prompt icon gives its sizes as one string.', entry('review', (p) => (p.icons[0].sizes = '1x1'))),
  base.must('icon-theme-unknown', 'resources', 'A resource icon has the theme "auto".', entry('ideas', (r) => (r.icons[0].theme = 'auto'))),
  oldBase.must('icon-without-src', 'initialize', 'The server icon has url in place of src.', result('initialize', (r) => (r.serverInfo.icons = [{ url: 'https://icons.invalid/a.png' }]))),
  oldBase.must('icon-src-not-a-uri', 'tools', 'A tool icon is a relative file name.', entry('echo', (t) => (t.icons[0].src = 'my icon.png'))),
  base.must('id-long-string-cut', 'long-id', 'A string id is cut to 64 characters.', { edit: (m) => typeof m.id === 'string' && (m.id = m.id.slice(0, 64)) }),
  base.must('id-null-on-mismatch', 'wrong-prompt-header', 'A header mismatch has a null id, though the id was readable.', error(-32020, (m) => (m.id = null))),
  oldBase.must('stdio-error-sticks', 'error-then-list', 'The result that follows an error carries that error too.', {
    edit(m) {
      if (!isResponse(m)) return;
      const stale = lastError;
      lastError = m.error;
      m.error ??= stale;
    },
  }),
  base.must('defined-code-misused', 'complete', 'Completing for an unknown prompt gets -32020, which means a header mismatch.', error(-32602, (m, x) => x.method === 'completion/complete' && x.status === 200 && (m.error.code = -32020))),
  base.must('capability-error-names-another', 'greet-unable', 'The missing-capability error names sampling where elicitation is missing.', error(-32021, (m) => (m.error.data.requiredCapabilities = { sampling: {} }))),
  base.must('meta-capabilities-optional-on-call', 'call-without-capabilities', 'Only tools/call is served without client capabilities.', {
    before: (x) => x.method === 'tools/call' && x.meta[`${META}protocolVersion`] && (x.body.params._meta[CAPABILITIES] ??= {}),
  }),
  base.must('stdio-version-remembered', 'no-version', 'A request without its protocol version gets that of an earlier one.', { before: (x) => x.meta[CAPABILITIES] && (x.body.params._meta[`${META}protocolVersion`] ??= MODERN) }),
  base.should('client-info-changes-tools', 'no-client-info', 'A client that does not name itself is shown fewer tools.', result('tools/list', (r, x) => x.meta[`${META}clientInfo`] ?? r.tools.pop())),
  base.must('meta-key-malformed-on-block', 'picture', 'A content block has a _meta key that ends in an underscore.', called('picture', (r) => (r.content[1]._meta = { 'com.example/cost_': 1 }))),
  base.must('server-website-not-a-uri', 'discover', 'The server’s website has no scheme.', result('*', (r) => r._meta?.[SERVER_INFO] && (r._meta[SERVER_INFO].websiteUrl = 'notebook.invalid/docs'))),
  base.must('icon-is-bare-base64', 'templates', 'A template icon is Base64 with no data: in front.', entry('note', (t) => (t.icons = [{ src: PNG, mimeType: 'image/png' }]))),

  versions.must('unknown-version-served', 'bad-version', 'Any protocol version is served.', anyVersion(() => true)),
  versions.must('stdio-unknown-version-wrong-code', 'bad-version', 'An unknown version gets -32602.', recode('*', -32022, -32602)),
  versions.must('unknown-version-lists-none', 'bad-version', 'The version error omits the supported versions.', error(-32022, (m) => delete m.error.data.supported)),
  versions.must('unknown-version-lists-untruly', 'bad-version', 'The version error lists only a version that is not served.', error(-32022, (m) => (m.error.data.supported = ['2026-01-15']))),
  versions.must('discover-not-implemented', 'discover', 'The server speaks the modern era but has no server/discover.', { before: (x) => x.method === 'server/discover' && x.refuse(404, -32601) }),
  versions.must('extension-without-prefix', 'discover', 'An extension is advertised under a name with no prefix.', result('server/discover', (r) => (r.capabilities.extensions = { turbo: {} }))),
  on('2026-07-28/server/discover').must('discover-capability-is-boolean', 'discover', 'The completions capability is true, not an object.', result('server/discover', (r) => (r.capabilities.completions = true))),
  versions.must('unknown-version-served-on-call', 'call-bad-version', 'Only tools/call is served under any version.', anyVersion((x) => x.method === 'tools/call')),
  versions.must('future-version-served', 'bad-version', 'Any date after the server’s own version is served.', anyVersion((x) => /^\d{4}-\d\d-\d\d$/.test(x.revision) && x.revision > MODERN)),
  versions.must('unknown-version-misquoted', 'bad-version', 'The version error gives the server’s own version as the requested one.', error(-32022, (m) => (m.error.data.requested = MODERN))),
  on('2026-07-28/server/discover').must('discover-lists-unserved-version', 'discover', 'Discovery also lists a version that is refused.', result('server/discover', (r) => r.supportedVersions.push('2026-09-01'))),

  lifecycle.must('initialize-echoes-any-version', 'initialize-unknown', 'Whatever version the client names is confirmed.', result('initialize', (r, x) => (r.protocolVersion = x.params.protocolVersion))),
  lifecycle.should('initialize-offers-oldest', 'initialize-unknown', 'An unknown version is countered with an old one, not the latest.', result('initialize', (r, x) => r.protocolVersion !== x.revision && (r.protocolVersion = '2025-03-26'))),
  on('2025-03-26/basic/lifecycle').must('initialize-without-server-info', 'initialize', 'In one revision, the handshake has no serverInfo.', result('initialize', (r) => delete r.serverInfo)),
  on('2024-11-05/basic/lifecycle').must('stdio-instructions-null', 'initialize', 'In the oldest revision, the instructions are null.', result('initialize', (r) => (r.instructions = null))),
  lifecycle.should('stdio-request-before-initialized', 'initialize', 'The server asks for roots before the handshake is over.', precede('initialize', () => ({ jsonrpc: '2.0', id: 'early', method: 'roots/list' }))),
  lifecycle.must('stdio-list-changed-undeclared', 'tools', 'A list change is announced though listChanged was declared false.', {
    ...result('initialize', (r) => (r.capabilities.tools = { listChanged: false })),
    ...precede('tools/list', () => notification('tools/list_changed')),
  }),
  ping.must('ping-not-empty', 'ping', 'A ping is answered with the string "pong".', { edit: (m, x) => m.result && x.method === 'ping' && (m.result = 'pong') }),
  on('2025-06-18/basic/utilities/ping').must('ping-unknown-in-one-revision', 'ping', 'In one revision, ping is an unknown method.', { before: (x) => x.method === 'ping' && x.refuse(200, -32601) }),
  on('2025-03-26/basic/index').must('batch-refused', 'batch', 'The revision that requires batches refuses them.', { before: (x) => Array.isArray(x.sent) && x.answer(400, failure(null, -32600, 'No batches.')) }),
  on('2025-03-26/basic/index').must('batch-loses-last', 'batch', 'The last request of a batch is dropped.', { before: (x) => Array.isArray(x.body) && x.body.length > 1 && x.body.pop() }),
  on('2025-03-26/basic/transports').must('batch-of-notifications-gets-200', 'notify-batch', 'A batch of notifications gets 200 and an empty array.', {
    when: (x) => Array.isArray(x.sent),
    head: (x) => x.status === 202 && (x.status = 200) && x.replyHeaders.set('content-type', 'application/json'),
    frame: (text) => text || '[]',
  }),
  lifecycle.must('initialize-counters-supported-version', 'initialize', 'The last legacy version is offered to others, but countered when asked for.', {
    before: (x) => x.method === 'initialize' && x.revision === LAST_LEGACY && (x.body.params.protocolVersion = '2025-06-18'),
  }),
  ping.must('ping-needs-params', 'bare-ping', 'A ping with no params member is refused.', { before: (x) => x.method === 'ping' && !x.sent.params && x.refuse(200, -32602) }),
];
