// Faults in mirrored headers, HTTP statuses, sessions, SSE framing and stdio.
import { MODERN, failure, isResponse } from '../exchange.js';
import { event } from '../http.js';
import { LAST_LEGACY, calling, counter, isStream, on, precede, recode, restatus, workingTool } from './define.js';

/** @import { Exchange, Hooks } from '../exchange.js' */

const http = on('2026-07-28/basic/transports/streamable-http');
const oldHttp = on('2025-11-25/basic/transports');
const stdio = on('2026-07-28/basic/transports/stdio');
const oldStdio = oldHttp;
export const SESSION = 'mcp-session-id';

/** @param {unknown} value */
export const encoded = (value) => `=?base64?${Buffer.from(String(value)).toString('base64')}?=`;

/** Skips the comparison of one header, by making it agree. @param {string} header @param {string} name @returns {Hooks} */
const unchecked = (header, name) => calling('forecast', (given, x) => x.headers.has(header) && name in given && x.headers.set(header, encoded(given[name])));

/** Refuses a header in the Base64 form, as a server does that compares it undecoded. @param {string} header @returns {Hooks} */
const undecoded = (header) => ({ before: (x) => x.headers.get(header)?.startsWith('=?base64?') && x.refuse(400, -32020) });

/** @param {number} from @param {number} to @returns {Hooks} */
const status = (from, to) => ({ head: (x) => x.status === from && (x.status = to) });

/** @param {(x: Exchange) => unknown} when @returns {Hooks} */
const anyOrigin = (when) => ({ when, before: (x) => x.headers.delete('origin') });

/** Shows the client other session ids than the server's. @param {(id: string) => string} rename @returns {Hooks} */
export function renamedSessions(rename) {
  /** @type {Map<string | null, string>} */
  const real = new Map();
  return {
    before(x) {
      const id = real.get(x.headers.get(SESSION));
      if (id) x.headers.set(SESSION, id);
    },
    head(x) {
      const id = x.replyHeaders.get(SESSION);
      if (id === null) return;
      const shown = [...real].find(([, value]) => value === id)?.[0] ?? rename(id);
      real.set(shown, id);
      x.replyHeaders.set(SESSION, shown);
    },
  };
}

const nextSession = counter();
/** @type {WeakMap<Exchange, () => number>} */
const ordinals = new WeakMap();

/** Takes an Mcp-Name that is only near enough. @param {(header: string, name: string) => boolean} matches @returns {Hooks} */
const looseName = (matches) => ({
  before(x) {
    const [header, name] = [x.headers.get('mcp-name'), x.params.name];
    if (header !== null && typeof name === 'string' && matches(header, name)) x.headers.set('mcp-name', encoded(name));
  },
});

/** Reports a mismatch for some regions, whatever the header says. @param {RegExp} pattern */
const refusedRegion = (pattern) => calling('forecast', (given, x) => pattern.test(given.region) && x.refuse(400, -32020));

export default [
  http.must('method-header-optional', 'no-method-header', 'A request without Mcp-Method is served.', { before: (x) => !x.headers.has('mcp-method') && /^[\w/]+$/.test(x.method) && x.headers.set('mcp-method', x.method) }),
  http.must('method-header-any-case', 'upper-method-header', 'The value of Mcp-Method is compared without regard to case.', { before: (x) => x.method && x.headers.get('mcp-method')?.toLowerCase() === x.method && x.headers.set('mcp-method', x.method) }),
  http.must('name-header-unchecked-on-prompts', 'wrong-prompt-header', 'Mcp-Name is not compared on prompts/get.', { before: (x) => x.method === 'prompts/get' && x.headers.has('mcp-name') && x.headers.set('mcp-name', encoded(x.params.name)) }),
  http.must('name-header-optional-on-read', 'no-uri-header', 'Mcp-Name may be left out on resources/read.', { before: (x) => x.method === 'resources/read' && !x.headers.has('mcp-name') && x.headers.set('mcp-name', encoded(x.params.uri)) }),
  http.must('name-header-not-decoded', 'encoded-headers', 'Mcp-Name is compared without decoding Base64.', undecoded('mcp-name')),
  http.must('version-header-unchecked', 'wrong-version-header', 'The version header need not match the body.', { before: (x) => x.revision === MODERN && x.headers.has('mcp-protocol-version') && x.headers.set('mcp-protocol-version', MODERN) }),
  http.must('param-string-unchecked', 'wrong-params', 'A mirrored string is not compared.', unchecked('mcp-param-region', 'region')),
  http.must('param-integer-unchecked', 'wrong-params', 'A mirrored integer is not compared.', unchecked('mcp-param-days', 'days')),
  http.must('param-boolean-unchecked', 'wrong-params', 'A mirrored optional boolean is not compared.', unchecked('mcp-param-metric', 'metric')),
  http.must('param-header-optional', 'wrong-params', 'A mirrored argument is served without its header.', calling('forecast', (given, x) => !x.headers.has('mcp-param-region') && 'region' in given && x.headers.set('mcp-param-region', encoded(given.region)))),
  http.must('param-header-expected-when-absent', 'encoded-headers', 'The header of an absent optional argument is demanded.', calling('forecast', (given, x) => !('metric' in given) && x.refuse(400, -32020))),
  http.must('param-header-not-decoded', 'encoded-headers', 'A mirrored argument is compared without decoding Base64.', undecoded('mcp-param-region')),
  http.must('param-sentinel-any-case', 'wrong-params', 'The Base64 marker is also recognised in capitals.', calling('forecast', (_, x) => {
    const value = x.headers.get('mcp-param-region');
    if (value) x.headers.set('mcp-param-region', value.replace(/^=\?base64\?/i, '=?base64?'));
  })),
  http.should('param-integer-compared-as-text', 'decimal-param', 'The header 2.0 does not match the integer 2.', { before: (x) => x.headers.get('mcp-param-days')?.includes('.') && x.refuse(400, -32020) }),
  http.must('mismatch-old-code', 'wrong-prompt-header', 'A header mismatch gets -32001.', recode('*', -32020, -32001)),
  http.must('mismatch-is-422', 'wrong-prompt-header', 'A header mismatch comes under HTTP 422.', restatus(-32020, 422)),
  http.must('mismatch-without-body', 'wrong-prompt-header', 'A header mismatch gets a bare 400.', { frame: (text) => (text.includes('"code":-32020') ? '' : text) }),
  http.must('unknown-method-is-200', 'unknown-method', 'An unknown method comes under HTTP 200.', restatus(-32601, 200)),
  http.must('unknown-version-is-200', 'bad-version', 'An unsupported version comes under HTTP 200.', restatus(-32022, 200)),
  http.must('json-sent-as-text', 'templates', 'The template list is labelled text/plain.', { head: (x) => x.method === 'resources/templates/list' && x.replyHeaders.set('content-type', 'text/plain') }),
  http.must('origin-unchecked', 'origins', 'Modern requests are served from any origin.', anyOrigin(() => true)),
  http.must('origin-checked-by-prefix', 'origins', 'Any origin that starts like a local one is served.', { bothEras: true, ...anyOrigin((x) => /^https?:\/\/(localhost|127\.0\.0\.1)/.test(x.headers.get('origin') ?? '')) }),
  http.must('origin-refused-with-400', 'origins', 'A foreign origin gets 400, not 403.', status(403, 400)),
  http.should('stream-may-be-buffered', 'count', 'Streams lack X-Accel-Buffering.', { head: (x) => x.replyHeaders.delete('x-accel-buffering') }),
  http.should('stream-outlives-response', 'count', 'The stream of a tool call stays open after its response.', { head: (x) => (x.linger = x.method === 'tools/call' && isStream(x)) }),
  http.must('request-on-modern-stream', 'prompt', 'The server sends a ping request on the stream of a prompt.', precede('prompts/get', () => ({ jsonrpc: '2.0', id: 'server-1', method: 'ping' }))),
  http.must('last-event-unterminated', 'count', 'The final event lacks its blank line, so it is never dispatched.', { frame: (text, x) => (isStream(x) && text.includes('"result":') ? text.slice(0, -1) : text) }),
  http.must('event-json-spills-over', 'count', 'Progress is pretty-printed with only its first line marked as data.', { frame: (text) => text.replace(/(notifications\/progress",)/, '$1\n  ') }),
  http.must('method-header-unchecked-on-listen', 'listen-wrong-method', 'Mcp-Method is not compared on subscriptions/listen.', { before: (x) => x.method === 'subscriptions/listen' && x.headers.set('mcp-method', x.method) }),
  http.must('name-header-any-case', 'upper-name-header', 'Mcp-Name is compared without regard to case.', looseName((header, name) => header.toLowerCase() === name.toLowerCase())),
  http.must('name-header-unchecked-on-retry', 'retry-wrong-name', 'Mcp-Name is not compared on a retry.', { when: (x) => x.params.requestState, ...looseName(() => true) }),
  http.must('param-decoded-as-latin-1', 'awkward-params', 'A mirrored value is decoded as Latin-1, so no other letter matches.', refusedRegion(/[\u0080-\uffff]/)),
  http.must('param-trimmed-after-decoding', 'awkward-params', 'A decoded value is trimmed, so a padded one never matches.', refusedRegion(/^\s|\s$/)),
  http.must('param-decoded-twice', 'awkward-params', 'A value that itself looks like the Base64 form is decoded again.', refusedRegion(/^=\?base64\?.*\?=$/)),
  http.must('param-falsy-unchecked', 'falsy-params', 'A mirrored 0 or false is not compared.', calling('forecast', (given, x) => ['days', 'metric'].forEach((name) => [0, false].includes(given[name]) && x.headers.set(`mcp-param-${name}`, String(given[name]))))),
  http.must('param-integer-truncated', 'fraction-param', 'The header 2.5 matches the integer 2.', calling('forecast', (given, x) => parseInt(x.headers.get('mcp-param-days') ?? '') === given.days && x.headers.set('mcp-param-days', String(given.days)))),
  http.must('param-broken-base64-accepted', 'broken-base64', 'Characters that are not Base64 are skipped in decoding.', calling('forecast', (_, x) => {
    const wrapped = /^=\?base64\?(.*)\?=$/.exec(x.headers.get('mcp-param-region') ?? '');
    if (wrapped) x.headers.set('mcp-param-region', encoded(Buffer.from(wrapped[1], 'base64')));
  })),
  http.must('param-nested-unchecked', 'nested-param', 'A mirrored argument inside an object is not compared.', {
    ...workingTool('locate', { type: 'object', properties: { place: { type: 'object', properties: { zone: { type: 'string', 'x-mcp-header': 'Zone' } }, required: ['zone'] } }, required: ['place'] }),
    ...calling('locate', (given, x) => given.place?.zone !== undefined && x.headers.set('mcp-param-zone', encoded(given.place.zone))),
  }),
  http.must('origin-unchecked-on-listen', 'listen-origin', 'A subscription opens for any origin.', anyOrigin((x) => x.method === 'subscriptions/listen')),
  http.must('response-wrapped-in-array', 'templates', 'The template list comes as an array of one response.', { frame: (text, x) => (x.method === 'resources/templates/list' && x.status === 200 ? `[${text}]` : text) }),

  oldHttp.must('notification-gets-204', 'notify', 'An accepted notification gets 204.', status(202, 204)),
  oldHttp.must('notification-gets-body', 'notify', 'The 202 for a notification has a body.', { frame: (text, x) => (x.status === 202 ? 'Accepted' : text) }),
  oldHttp.must('origin-unchecked-on-get', 'get-origin', 'The GET stream opens for any origin.', anyOrigin((x) => x.verb === 'GET')),
  oldHttp.must('origin-checked-only-at-handshake', 'origins', 'Inside a session, a POST is served from any origin.', anyOrigin((x) => x.verb === 'POST' && x.headers.has(SESSION))),
  oldHttp.must('get-returns-json', 'get', 'GET returns a JSON status page.', { before: (x) => x.verb === 'GET' && !x.headers.has('origin') && x.answer(200, { status: 'ok' }) }),
  oldHttp.must('get-is-501', 'get', 'GET is turned down with 501, not 405.', { before: (x) => x.verb === 'GET' && !x.headers.has('origin') && x.answer(501) }),
  oldHttp.must('response-on-get-stream', 'get', 'A fresh GET stream carries a response.', {
    when: (x) => x.verb === 'GET' && !x.headers.has('last-event-id'),
    head: (x) => isStream(x) && setImmediate(() => x.write('data: {"jsonrpc":"2.0","id":1,"result":{}}\n\n')),
  }),
  oldHttp.must('session-id-has-space', 'initialize', 'Session ids contain a space.', renamedSessions((id) => `session ${id}`)),
  oldHttp.should('session-id-sequential', 'initialize', 'Session ids count up.', renamedSessions(() => `session-${String(nextSession()).padStart(24, '0')}`)),
  oldHttp.must('ended-session-is-400', 'delete', 'A session that has ended gets 400, not 404.', { when: (x) => x.headers.has(SESSION), ...status(404, 400) }),
  oldHttp.should('missing-session-is-500', 'no-session', 'A request without its session id gets 500.', { when: (x) => x.id !== undefined && x.method !== 'initialize' && !x.headers.has(SESSION), ...status(400, 500) }),
  oldHttp.must('session-version-header-unchecked', 'wrong-version-header', 'Inside a session, any version header is served.', { before: (x) => x.headers.has(SESSION) && x.headers.delete('mcp-protocol-version') }),
  oldHttp.must('event-ids-repeat', 'repeat', 'Event ids restart on each stream of a session.', {
    head: (x) => ordinals.set(x, counter()),
    frame: (text, x) => text.replace(/^id: .*/m, () => `id: ${ordinals.get(x)?.()}`),
  }),
  oldHttp.should('stream-not-primed', 'tools', 'Streams do not start with an empty event that has an id.', { frame: (text) => (/^data: ?$/m.test(text) ? '' : text) }),
  on('2025-06-18/basic/transports').should('stream-ends-without-response', 'complete', 'In one revision, the stream of a completion ends with no response.', { expand: (m) => (m.result?.completion ? [] : [m]) }),
  oldHttp.must('body-in-latin-1', 'echo', 'Tool results hold bytes that are not UTF-8.', { frame: (text) => (text.includes('You said') ? Buffer.from(text.replace(/[“”]/g, '«'), 'latin1') : text) }),
  oldHttp.must('client-response-gets-200', 'respond', 'A response from the client gets 200, not 202.', { when: (x) => isResponse(x.sent), ...status(202, 200) }),
  oldHttp.must('origin-unchecked-on-delete', 'delete-origin', 'Any origin can end a session.', anyOrigin((x) => x.verb === 'DELETE')),
  oldHttp.must('ended-session-takes-notifications', 'delete-then-notify', 'A notification in a session that has ended gets 202.', {
    when: (x) => x.method && x.id === undefined,
    expand: (m, x) => (x.status === 404 ? [] : [m]),
    ...status(404, 202),
  }),
  oldHttp.should('session-id-from-clock', 'initialize', 'Session ids are the time in hexadecimal, to the microsecond.', renamedSessions(() => Math.round((performance.timeOrigin + performance.now()) * 1000).toString(16).padStart(32, '0'))),
  on('2025-03-26/basic/lifecycle').should('version-header-demanded-too-early', 'no-version-header', 'A session of 2025-03-26 is refused without the header that came later.', {
    before: (x) => x.headers.has(SESSION) && !x.headers.has('mcp-protocol-version') && x.refuse(400, -32600),
  }),
  oldHttp.should('early-close-without-retry', 'resume', 'The connection of a prompt closes after priming, with no retry field.', closesEarly('')),
  oldHttp.must('message-on-two-streams', 'count-while-listening', 'The notifications of a call also go to the GET stream.', broadcasts()),
  oldHttp.must('replay-crosses-streams', 'resume-late', 'Resuming a stream also replays the later responses of other streams.', replaysAll()),

  stdio.must('stdio-debug-print', 'prompt', 'Getting a prompt prints a debug line to stdout.', { before: (x) => x.method === 'prompts/get' && x.write('rendering prompt\n') }),
  oldStdio.must('stdio-json-log-line', 'bad-tool', 'Each error also prints a JSON log record to stdout.', { frame: (text) => (text.includes('"error":{') ? `{"level":50,"msg":"request failed"}\n${text}` : text) }),
  oldStdio.must('stdio-embedded-newline', 'templates', 'The template list is spread over two lines.', { frame: (text) => text.replace('"resourceTemplates":', '$&\n') }),
  stdio.must('stdio-two-messages-on-a-line', 'count', 'Progress notifications are not followed by a newline.', { frame: (text) => (text.includes('notifications/progress') ? text.trimEnd() : text) }),
  stdio.must('stdio-modern-request', 'echo', 'The server writes a ping request in the modern era.', precede('tools/call', () => ({ jsonrpc: '2.0', id: 'server-1', method: 'ping' }))),
  stdio.should('stdio-outlives-stdin', 'end', 'The process stays a minute after its stdin has closed.', { endOfInput: () => setTimeout(() => process.exit(0), 60_000) }),
  on('2026-07-28/basic/patterns/cancellation').should('stdio-cancel-unknown-draws-error', 'notify', 'Cancelling any request draws an error, even if it is unknown.', {
    before: (x) => x.method === 'notifications/cancelled' && x.write(`${JSON.stringify(failure(x.params.requestId, -32602, 'Cannot cancel.'))}\n`),
  }),
  stdio.must('stdio-farewell-on-stdout', 'end', 'At the end of stdin, the process prints a farewell to stdout.', { endOfInput: () => setTimeout(() => process.stdout.write('Shutting down.\n', () => process.exit(0)), 50) }),
  stdio.must('stdio-splits-at-line-separator', 'line-separator', 'A request that holds a raw U+2028 is taken for two broken lines.', { bothEras: true, before: (x) => x.raw.includes('\u2028') && x.answer(400, failure(undefined, -32700, 'Parse error')) }),
];

/** Closes the connection of a prompt after its priming event. @param {string} field What goes ahead of that event. @returns {Hooks} */
export function closesEarly(field) {
  return {
    when: (x) => x.revision === LAST_LEGACY && (x.method === 'prompts/get' || x.headers.has('last-event-id')),
    edit: (m, x) => (x.hangUp = isResponse(m)),
    frame(text, x) {
      if (x.verb !== 'POST' || !/^data: ?$/m.test(text)) return text;
      x.hangUp = true;
      return field + text;
    },
  };
}

/** @returns {Hooks} */
function broadcasts() {
  /** The GET stream of each session. @type {Map<string | null, Exchange>} */
  const streams = new Map();
  return {
    head: (x) => x.verb === 'GET' && isStream(x) && streams.set(x.headers.get(SESSION), x),
    edit: (m, x) => x.verb === 'POST' && m.method && m.id === undefined && streams.get(x.headers.get(SESSION))?.write(event(m)),
  };
}

/** @returns {Hooks} */
function replaysAll() {
  /** @type {{ x: Exchange, text: string }[]} */
  const sent = [];
  return {
    frame(text, x) {
      if (x.verb === 'POST' && isStream(x)) sent.push({ x, text });
      return text;
    },
    head(x) {
      const session = sent.filter((each) => each.x.headers.get(SESSION) === x.headers.get(SESSION));
      const at = session.findIndex(({ text }) => text.includes(`id: ${x.headers.get('last-event-id')}\n`));
      if (at < 0 || !isStream(x)) return;
      const foreign = session.slice(at).filter((each) => each.x !== session[at].x);
      queueMicrotask(() => foreign.forEach(({ text }) => x.write(text)));
    },
  };
}
