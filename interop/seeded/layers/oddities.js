// Behaviour that is unusual but allowed.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { text } from '../../node/common.js';
import { META, failure, isResponse } from '../exchange.js';
import { PNG } from '../notebook.js';
import { cursorAt } from '../paging.js';
import { LAST_LEGACY, asLine, called, complete, counter, declaring, edits, entry, error, extraSchema, extraTool, isForeign, isStream, notification, notified, on, output, precede, restatus, result, workingTool } from './define.js';
import { closing, watching } from './patterns.js';
import { SESSION, closesEarly, encoded, renamedSessions } from './transports.js';

/** @import { Exchange, Hooks, Json } from '../exchange.js' */

const base = on('2026-07-28/basic/index');
const http = on('2026-07-28/basic/transports/streamable-http');
const oldHttp = on('2025-11-25/basic/transports');
const stdio = on('2026-07-28/basic/transports/stdio');
const tools = on('2026-07-28/server/tools');
const resources = on('2026-07-28/server/resources');
const paging = on('2026-07-28/server/utilities/pagination');
const progress = on('2026-07-28/basic/patterns/progress');
const listen = on('2026-07-28/basic/patterns/subscriptions');
const mrtr = on('2026-07-28/basic/patterns/mrtr');
const SERVER_INFO = `${META}serverInfo`;
const bothEras = /** @type {const} */ (true);

/** Edits each SSE event, in both eras. @param {(text: string) => string} change */
const framing = (change) => ({ bothEras, .../** @type {Hooks} */ ({ frame: (event, x) => (isStream(x) ? change(event) : event) }) });

/** Shows the client another cursor for the second page of tools. @param {string} shown @returns {Hooks} */
const secondCursor = (shown) => ({
  before: (x) => x.method === 'tools/list' && x.params.cursor === shown && (x.body.params.cursor = cursorAt('tools', 3)),
  ...result('tools/list', (r) => r.nextCursor === cursorAt('tools', 3) && (r.nextCursor = shown)),
});

/** Cuts the bytes into three, inside a character where there is a long one. @param {string} frame */
function inPieces(frame) {
  const bytes = Buffer.from(frame);
  const cut = bytes.findIndex((byte) => byte > 127) + 1 || bytes.length >> 1;
  return [bytes.subarray(0, cut), bytes.subarray(cut, -1), bytes.subarray(-1)];
}

/** @param {Json} object */
function reverseKeys(object) {
  for (const [key, value] of Object.entries(object).reverse()) {
    delete object[key];
    object[key] = value;
  }
}

const [requests, pings, lifetimes, readings] = [counter(), counter(), counter(), counter()];
/** The streams that have yet to get their mark. */
const marked = new WeakSet();
const SVG = `data:image/svg+xml;base64,${btoa('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"/>')}`;
const ODD_URIS = ['urn:example:note:1', 'x-notes+v1.0://host:8/a%20b;c=d?e=f&g', 'file:///notes/caf%C3%A9.txt'];

export default [
  http.legal('sse-crlf', 'count', 'Event lines end in CRLF.', framing((event) => event.replaceAll('\n', '\r\n'))),
  http.legal('sse-bare-cr', 'count', 'Event lines end in CR alone.', framing((event) => event.replaceAll('\n', '\r'))),
  http.legal('sse-comments', 'count', 'Comments and unknown fields come inside and between events.', framing((event) => `${event.slice(0, -1)}: inside\nflavour: mint\n\n: between\n\n`)),
  http.legal('sse-terse', 'count', 'Events have no type, and no space after the colon.', framing((event) => event.replace('event: message\n', '').replace(/^(data|id): /gm, '$1:'))),
  http.legal('sse-multi-line-data', 'count', 'Each message is spread over two data lines.', framing((event) => event.replace(/^data: \{/m, 'data: {\ndata: '))),
  http.legal('sse-byte-order-mark', 'count', 'A stream starts with a byte order mark.', { head: (x) => isStream(x) && marked.add(x), frame: (event, x) => (marked.delete(x) ? `\ufeff${event}` : event) }),
  http.legal('always-sse', 'tools', 'Every successful modern answer is a stream.', { before: (x) => (x.form = 'sse') }),
  http.legal('split-writes', 'echo', 'Bodies arrive in pieces, cut inside characters.', { bothEras, frame: inPieces }),
  http.legal('content-type-with-parameters', 'tools', 'Content types have capitals and a charset.', {
    bothEras,
    head: (x) => x.replyHeaders.has('content-type') && x.replyHeaders.set('content-type', `${isStream(x) ? 'Text/Event-Stream' : 'Application/JSON'}; charset=UTF-8`),
  }),
  http.legal('pretty-json', 'tools', 'JSON bodies are indented and padded.', { frame: (body, x) => (body && !isStream(x) ? `\n ${JSON.stringify(JSON.parse(body), null, '\t')}\r\n` : body) }),
  http.legal('connection-close', 'tools', 'No connection is kept alive.', { bothEras, head: (x) => x.replyHeaders.set('connection', 'close') }),
  http.legal('origin-refused-without-body', 'origins', 'The 403 for a foreign origin is bare.', { bothEras, expand: (m, x) => (x.status === 403 ? [] : [m]), head: (x) => x.status === 403 && x.replyHeaders.delete('content-type') }),
  http.legal('same-origin-redirect', 'tools', 'The endpoint redirects with 307 to its own path plus a slash.', { bothEras, before: (x) => x.path === '/mcp' && !x.headers.has('origin') && x.answer(307, undefined, { location: '/mcp/' }) }),
  tools.legal('rate-limited', 'repeat', 'Now and then a request gets 429 with Retry-After.', { bothEras, before: (x) => x.id !== undefined && !x.headers.has('origin') && requests() % 80 === 5 && x.answer(429, undefined, { 'retry-after': '1' }) }),
  tools.legal('slow-answers', 'picture', 'One tool takes two seconds.', { bothEras, ...called('picture', () => sleep(2000)) }),
  http.legal('sse-idle-events', 'count', 'Events with only a type or a retry field come between messages.', framing((event) => `event: heartbeat\n\nretry: 1000\n\n${event}`)),
  http.legal('sse-type-after-data', 'count', 'The type follows the data, and line ends are mixed.', framing((event) => event.replace(/event: message\n(data: [^\n]*)\n\n/, '$1\r\nevent: message\r\r\n'))),
  http.legal('errors-on-streams', 'bad-tool', 'The error for an unknown tool, prompt or resource comes on a stream.', error(-32602, (_, x) => (x.form = 'sse'))),
  http.legal('invalid-params-is-400', 'bad-tool', 'Every error with code -32602 comes under HTTP 400.', restatus(-32602, 400)),
  http.legal('every-origin-refused', 'local-origin', 'No origin is allowed, not even a local one.', { bothEras, before: (x) => x.headers.has('origin') && x.answer(403) }),
  http.legal('unknown-notification-refused', 'notify', 'A notification that the server does not know gets 400.', {
    bothEras,
    before: (x) => x.id === undefined && x.method && !isForeign(x) && !/^notifications\/(initialized|cancelled|progress|roots)/.test(x.method) && x.answer(400),
  }),

  oldHttp.legal('legacy-json', 'tools', 'Legacy answers are JSON, unless the server has to ask something.', { before: (x) => x.verb === 'POST' && !['greet', 'wait'].includes(x.params.name) && (x.form = 'json') }),
  oldHttp.legal('no-sessions', 'tools', 'The legacy era is served with no sessions and no streams.', { before: (x) => Object.assign(x, { stateless: true, form: 'json' }) }),
  oldHttp.legal('get-not-allowed', 'get', 'GET gets 405.', { before: (x) => x.verb === 'GET' && !x.headers.has('origin') && x.answer(405, undefined, { allow: 'POST, DELETE' }) }),
  oldHttp.legal('delete-not-allowed', 'delete', 'DELETE gets 405, and the session lives on.', { before: (x) => x.verb === 'DELETE' && !x.headers.has('origin') && x.answer(405, undefined, { allow: 'GET, POST' }) }),
  oldHttp.legal('session-id-punctuated', 'initialize', 'Session ids are long and full of visible punctuation.', renamedSessions((id) => `!"#$%&'()*+,/:;<=>?@[\\]^{|}~${id.repeat(6)}`)),
  oldHttp.legal('early-close-and-resume', 'resume', 'The connection of a prompt closes after priming; the answer comes on resumption.', closesEarly('retry: 50\n')),
  on('2025-11-25/basic/utilities/ping').legal('stdio-server-pings', 'tools', 'The server pings the client before it lists tools.', {
    ...precede('tools/list', () => ({ jsonrpc: '2.0', id: `ping-${pings()}`, method: 'ping' })),
    before: (x) => x.method === undefined && /^ping-\d+$/.test(x.id) && x.answer(202),
  }),
  on('2025-11-25/server/tools').legal('stdio-spurious-list-changed', 'prompt', 'A declared list change is announced in the midst of other work.', precede('prompts/get', () => notification('tools/list_changed'))),
  on('2025-06-18/server/tools').legal('invalid-arguments-as-protocol-error', 'bad-arguments', 'In this revision, invalid arguments get -32602.', {
    edit: (m) => m.result?.isError && /validation/.test(m.result.content[0].text) && delete m.result && (m.error = { code: -32602, message: 'Invalid arguments.' }),
  }),
  oldHttp.legal('session-optional', 'no-session', 'Sessions are offered, but a request without one is served too.', { before: (x) => (x.stateless = x.verb === 'POST' && x.method !== 'initialize' && !x.headers.has(SESSION)) }),
  oldHttp.legal('session-expires', 'many-pings', 'A session ends after twelve requests, and then gets 404.', expiring(12)),
  oldHttp.legal('get-closes-at-once', 'get', 'The GET stream gives a retry field and closes.', {
    when: (x) => x.verb === 'GET' && !x.headers.has('last-event-id'),
    head: (x) => isStream(x) && (x.hangUp = true) && queueMicrotask(() => x.write('retry: 500\n\n')),
  }),
  on('2025-03-26/basic/index').legal('batch-answered-backwards', 'batch', 'A batch is answered by one JSON array, in reverse order.', {
    when: (x) => Array.isArray(x.sent),
    before: (x) => (x.form = 'json'),
    frame: (body) => (body.startsWith('[') ? JSON.stringify(JSON.parse(body).reverse()) : body),
  }),
  on('2025-11-25/basic/lifecycle').legal('stdio-logs-during-handshake', 'initialize', 'A log message follows the handshake result, before the client confirms it.', {
    expand: (m, x) => (m.result && x.method === 'initialize' ? [m, notification('message', { level: 'notice', data: 'Ready.' })] : [m]),
  }),

  stdio.legal('stdio-noisy-stderr', 'stderr', 'Each message logs an alarming 8 kB to stderr.', { bothEras, before: () => process.stderr.write(`ERROR ${'x'.repeat(8192)}\n`) }),
  stdio.legal('stdio-split-writes', 'echo', 'Lines arrive in pieces, cut inside characters.', { bothEras, frame: inPieces }),
  stdio.legal('stdio-padded-lines', 'echo', 'Lines have JSON white space around the message.', { bothEras, frame: (line) => ` \t${line.trimEnd()} \n` }),
  stdio.legal('stdio-unicode-line-separators', 'echo', 'Text holds raw U+2028, U+2029 and U+0085.', { bothEras, ...called('echo', (r) => (r.content[0].text += '\u2028\u2029\u0085')) }),
  stdio.legal('stdio-answers-out-of-order', 'list-and-read', 'A list of tools is held back, so that later requests overtake it.', {
    bothEras,
    expand: (m, x) => (m.result?.tools && setTimeout(() => x.write(asLine(m)), 120) ? [] : [m]),
  }),

  base.legal('keys-reversed', 'echo', 'Members come in reverse order.', { bothEras, edit: (m) => [m, m.result ?? m.error ?? {}].forEach(reverseKeys) }),
  base.legal('escaped-json', 'echo', 'Slashes and the member name id are written with escapes.', { bothEras, frame: (frame) => frame.replace(/\\.|\//g, (found) => (found === '/' ? '\\/' : found)).replace('"id":', '"\\u0069d":') }),
  base.legal('unknown-result-fields', 'tools', 'Results have members that the specification does not name.', { bothEras, ...result('*', (r, x) => !['ping', 'logging/setLevel'].includes(x.method) && Object.keys(r).length > 0 && (r.vendorHint = { error: null })) }),
  base.legal('unusual-meta-keys', 'echo', 'Results have valid but unusual _meta keys.', result('*', (r) => (r._meta = { ...r._meta, 'com.example.mcp/a_b.c-d': 1, 'x/': null, 9: [], traceparent: `00-${'ab'.repeat(16)}-${'cd'.repeat(8)}-01` }))),
  base.legal('parse-error-id-flipped', 'broken-json', 'A parse error omits its id, where the SDK gives null.', { bothEras, when: (x) => x.modern || x.revision === LAST_LEGACY, ...error(-32700, (m) => delete m.id) }),
  base.legal('error-data-of-any-type', 'unknown-method', 'An error has a list as its data, and a message in French.', { bothEras, ...error(-32601, (m) => Object.assign(m.error, { message: 'Méthode inconnue', data: [null, 1] })) }),
  base.legal('application-error-code', 'picture', 'A tool fails with the application error code 4711.', {
    bothEras,
    edit: (m, x) => x.params.name === 'picture' && m.result?.content && !m.result.isError && delete m.result && (m.error = { code: 4711, message: 'Out of ink.' }),
  }),
  base.legal('unusual-icons', 'tools', 'Icons are SVG of any size, themed, or give only a source.', entry('echo', (t) => (t.icons = [{ src: SVG, mimeType: 'image/svg+xml', sizes: ['any'], theme: 'dark' }, { src: `data:image/png;base64,${PNG}` }]))),
  base.legal('schema-recursive', 'last-tools', 'A tool takes a tree.', workingTool('tree', { type: 'object', properties: { label: { type: 'string' }, children: { type: 'array', items: { $ref: '#' } } } })),
  base.legal('schema-draft-07', 'last-tools', 'A schema declares draft-07 and uses its tuples.', extraSchema({ pair: { $ref: '#/definitions/pair' } }, { $schema: 'http://json-schema.org/draft-07/schema#', definitions: { pair: { type: 'array', items: [{ type: 'string' }], additionalItems: false } } })),
  base.legal('schema-keywords-as-data', 'last-tools', 'Property names and defaults look like keywords.', extraSchema({ $ref: { type: 'string' }, 'x-mcp-header': { type: 'number' }, o: { type: 'object', default: { $ref: 'https://schemas.invalid/a', 'x-mcp-header': '' } } })),
  base.legal('schema-escaped-refs', 'last-tools', 'References use escapes and an anchor.', extraSchema({ a: { $ref: '#/$defs/a~1b%25' }, b: { $ref: '#here' }, c: true }, { $defs: { 'a/b%': { type: 'string' }, other: { $anchor: 'here', type: 'null' } } })),
  on('2026-07-28/basic/versioning').legal('unknown-extension', 'discover', 'A vendor extension and an experimental capability are advertised.', result('server/discover', (r) => Object.assign(r.capabilities, { extensions: { 'com.example/turbo': {} }, experimental: { turbo: {} } }))),
  base.legal('integers-with-fractions', 'discover', 'Integer members are written as 6.0e4 and -32601.0.', { frame: (frame) => frame.replace('"ttlMs":0', '"ttlMs":6.0e4').replace(/"code":-\d+/, '$&.0') }),
  base.legal('unusual-server-info', 'discover', 'The server’s name is in Japanese, its version is empty, and its icon is a WebP URL.', result('*', (r) => r._meta?.[SERVER_INFO] && (r._meta[SERVER_INFO] = { name: '手帳 📓', title: '', version: '', icons: [{ src: 'https://icons.invalid/a?size=48#b', mimeType: 'image/webp', sizes: [] }] }))),
  base.legal('schema-bundled', 'last-tools', 'An absolute reference resolves to a schema embedded under that $id.', extraSchema({ a: { $ref: 'address.json' }, b: { $ref: 'https://schemas.invalid/address.json#/$defs/zip' } }, { $id: 'https://schemas.invalid/root.json', $defs: { address: { $id: 'address.json', type: 'object', $defs: { zip: { type: 'string' } } } } })),
  base.legal('schema-2019-09', 'last-tools', 'A schema declares 2019-09 and uses its tuples and recursion.', extraSchema({ pair: { type: 'array', items: [{ $recursiveRef: '#' }] } }, { $schema: 'https://json-schema.org/draft/2019-09/schema', $recursiveAnchor: true })),
  base.legal('schema-ecma-patterns', 'last-tools', 'Patterns use lookaround, a back reference, a property class and [^].', extraSchema({ a: { type: 'string', pattern: '^(?!\\.)(?<x>\\p{L})\\k<x>[^]*(?<!-)$', format: 'vendor-slug', nullable: true } })),
  base.legal('schema-conditional', 'last-tools', 'A working tool takes exactly one of two arguments, and one needs a third.', workingTool('choose', { type: 'object', properties: { id: { type: 'integer', multipleOf: 7, exclusiveMinimum: 10 }, key: { type: 'string' }, scope: { const: 'all' } }, oneOf: [{ required: ['id'] }, { required: ['key'] }], dependentRequired: { key: ['scope'] } })),

  tools.legal('unusual-tool-names', 'last-tools', 'Names are 128 characters long, one dot, or differ only in case.', { bothEras, edit: (m, x) => ['n'.repeat(128), '.', 'ECHO', '__proto__'].forEach((name) => extraTool({ name }).edit?.(m, x)) }),
  tools.legal('nested-header', 'last-tools', 'A nested property is mirrored under a name made of punctuation.', extraSchema({ o: { type: 'object', properties: { a: { type: 'string', 'x-mcp-header': "a!#$%&'*+.^_`|~" } } } })),
  tools.legal('array-output', 'add', 'A tool has an array as its structured output.', output({ type: 'array', items: { type: 'number' } }, [1])),
  tools.legal('structured-text-reformatted', 'add', 'The text copy is indented, reordered and in the second block.', {
    bothEras,
    ...called('add', (r) => r.structuredContent && (r.content = [...text('Here:').content, ...text(JSON.stringify({ terms: r.structuredContent.terms, sum: r.structuredContent.sum }, null, 2)).content])),
  }),
  tools.legal('tool-fails-without-structure', 'add', 'A tool with an output schema reports a failure in text alone.', { bothEras, ...called('add', (r) => delete r.structuredContent && Object.assign(r, text('The abacus is away.'), { isError: true })) }),
  tools.legal('empty-content', 'picture', 'A tool returns no content blocks.', { bothEras, ...called('picture', (r) => Object.assign(r, { content: [], isError: false })) }),
  tools.legal('unlisted-link', 'picture', 'A tool links to a resource that is not listed.', called('picture', (r) => r.content.push({ type: 'resource_link', uri: 'notes://note/0', name: 'first', annotations: { priority: 0, audience: [] } }))),
  resources.legal('unusual-uris', 'last-resources', 'Resources have a URN, a custom scheme and escapes, and empty text.', {
    setup: (server) => ODD_URIS.forEach((uri, n) => server.registerResource(`odd-${n}`, uri, {}, () => ({ contents: [{ uri, text: '' }] }))),
  }),
  resources.legal('several-contents', 'read', 'A read also returns a child with another URI.', { bothEras, ...result('resources/read', (r, x) => x.params.uri === 'notes://todo' && r.contents.push({ uri: 'notes://todo/child', blob: '' })) }),
  paging.legal('empty-cursor', 'tools', 'The cursor for the second page is the empty string.', secondCursor('')),
  paging.legal('unusual-cursor', 'tools', 'A cursor is long and holds quotes, a newline and an emoji.', { bothEras, ...secondCursor(`"\n🙂${'c'.repeat(2000)}`) }),
  paging.legal('empty-first-page', 'prompts', 'The first page of prompts is empty but has a cursor.', { bothEras, ...result('prompts/list', (r, x) => x.params.cursor ?? Object.assign(r, { prompts: [], nextCursor: cursorAt('prompts', 0) })) }),
  on('2026-07-28/server/utilities/caching').legal('ttl-varies', 'tools', 'Each page has another ttlMs, past 32 bits.', result('tools/list', (r) => (r.ttlMs = 2 ** 33 + lifetimes()))),
  on('2026-07-28/server/utilities/completion').legal('completion-exactly-100', 'complete', 'A completion has 100 values of many more.', result('completion/complete', (r, x) => (r.completion = { values: Array.from({ length: 100 }, (_, n) => `${x.params.argument.value}${n}`), total: 5000, hasMore: true }))),
  progress.legal('progress-fractional', 'count', 'Progress starts at zero, is fractional and has no total.', { bothEras, ...notified('progress', (p) => delete p.total && (p.progress = (p.progress - 1) / 1000)) }),
  progress.legal('never-notifies', 'count', 'No progress and no log message is ever sent.', { bothEras, expand: (m) => (/progress|message/.test(m.method ?? '') && m.id === undefined ? [] : [m]) }),
  on('2026-07-28/server/utilities/logging').legal('log-data-null', 'count', 'Log data is null, from a logger with an empty name.', { bothEras, ...notified('message', (p) => Object.assign(p, { data: null, logger: '' })) }),
  listen.legal('listen-notifies-at-once', 'listen', 'A requested change follows right after the acknowledgment.', {
    expand: (m, x) => (m.params?.notifications?.toolsListChanged ? [m, notification('tools/list_changed', { _meta: { [`${META}subscriptionId`]: x.id } })] : [m]),
  }),
  mrtr.legal('form-mode-implied', 'greet', 'A form request leaves out its optional mode.', result('tools/call', (r) => delete r.inputRequests?.person.params.mode)),
  tools.legal('null-output', 'add', 'The structured output is null, as its schema allows.', output({ type: ['number', 'null'] }, null)),
  tools.legal('output-format-not-asserted', 'add', 'A structured string does not fit its format, which only annotates.', output({ type: 'object', properties: { when: { type: 'string', format: 'date-time' } } }, { when: 'soon' })),
  tools.legal('output-decimal-multiple', 'add', 'A price of 19.99 is a multiple of 0.01, and one emoji has the length 1.', output({ type: 'object', properties: { price: { multipleOf: 0.01 }, mark: { maxLength: 1 } } }, { price: 19.99, mark: '🙂' })),
  tools.legal('results-vary', 'echo', 'A read-only tool and a resource never give the same text twice.', { bothEras, ...result('*', (r) => [r.contents?.[0], !r.structuredContent && r.content?.[0]].forEach((part) => part?.text && (part.text += ` (${readings()})`))) }),
  tools.legal('unusual-media', 'picture', 'Media types have parameters, capitals and a suffix, and a blob is embedded.', called('picture', (r) => r.content.push({ type: 'audio', data: 'AAAA', mimeType: 'audio/L16; rate=8000' }, { type: 'image', data: SVG.split(',')[1], mimeType: 'Image/SVG+XML;charset="utf-8"' }, { type: 'resource', resource: { uri: 'data:,', blob: '' } }))),
  tools.legal('large-result', 'picture', 'One result has three megabytes of text.', { bothEras, ...called('picture', (r) => (r.content[0].text = 'dot '.repeat(750_000))) }),
  tools.legal('only-tools', 'prompts', 'Only tools and logging are declared; the other features are unknown methods.', {
    bothEras,
    ...edits(
      declaring((capabilities) => ['prompts', 'resources', 'completions'].forEach((name) => delete capabilities[name])),
      notified('subscriptions/acknowledged', (p) => (p.notifications = { toolsListChanged: p.notifications.toolsListChanged })),
    ),
    expand: (m, x) => (/^(prompts|resources|completion)\//.test(x.method) && x.status === 200 && isResponse(m) ? [failure(m.id, -32601, 'Method not found')] : [m]),
    head: (x) => x.modern && /^(prompts|resources|completion)\//.test(x.method) && x.status === 200 && (x.status = 404),
  }),
  resources.legal('resources-change-with-time', 'last-resources', 'The last resource is new every second, and no notice of changes is promised.', {
    bothEras,
    before: (x) => /^notes:\/\/tick\/\d+$/.test(x.params.uri) && x.method === 'resources/read' && redirect(x, 'notes://todo'),
    ...edits(
      declaring((capabilities) => (capabilities.resources = {})),
      notified('subscriptions/acknowledged', (p) => delete p.notifications.resourcesListChanged),
      result('resources/list', (r) => r.nextCursor ?? r.resources.push({ name: 'tick', uri: `notes://tick/${Math.floor(Date.now() / 1000)}` })),
      result('resources/read', (r, x) => (r.contents[0].uri = x.params.uri)),
    ),
  }),
  resources.legal('unusual-templates', 'templates', 'Templates use every operator of RFC 6570, or no variable.', {
    bothEras,
    ...result('resources/templates/list', (r) => r.resourceTemplates.push(...['x://h{/path*}{.ext}{;a,b}{?q:3}{&c.d}{#e%20f}', '{+base}/notes', 'notes://todo'].map((uriTemplate, n) => ({ name: `odd-${n}`, uriTemplate })))),
  }),
  resources.legal('unusual-timestamps', 'resources', 'Resources share a name and are dated in other forms of ISO 8601.', result('resources/list', (r) => ['20250112T150058Z', '2025-01-12T15:00:58.123456', '2025-01-12T15:00+05:30'].forEach((lastModified, n) => r.resources[n] && Object.assign(r.resources[n], { name: 'page', annotations: { lastModified } })))),
  on('2026-07-28/server/prompts').legal('unusual-prompts', 'last-prompts', 'Prompts have names that need Base64 in a header, and no messages.', {
    setup: (server) => ['résumé 世界', ' padded ', '=?base64?literal?='].forEach((name) => server.registerPrompt(name, {}, () => ({ messages: [] }))),
  }),
  paging.legal('cursors-never-repeat', 'tools', 'Each listing gives new cursors, and the old ones stay good.', { bothEras, ...freshCursors() }),
  paging.legal('empty-last-page', 'last-prompts', 'The last page of prompts is empty.', {
    bothEras,
    before: (x) => x.method === 'prompts/list' && x.params.cursor === 'end' && delete x.body.params.cursor,
    ...result('prompts/list', (r, x) => (x.params.cursor === 'end' ? Object.assign(r, { prompts: [], nextCursor: undefined }) : (r.nextCursor ??= 'end'))),
  }),
  on('2026-07-28/server/utilities/caching').legal('scope-differs-by-request', 'read', 'Tools and one resource are public; the rest is private.', result('*', (r, x) => (r.tools || (r.contents && x.params.uri === 'notes://todo')) && Object.assign(r, { cacheScope: 'public', ttlMs: 1 }))),
  on('2026-07-28/server/utilities/completion').legal('completion-fuzzy', 'no-completion', 'Completions need not start with what was typed, and promise more with no total.', { bothEras, ...result('completion/complete', (r) => (r.completion = { values: ['rust', ''], hasMore: true })) }),
  progress.legal('progress-total-grows', 'count', 'Progress starts below zero, and its total keeps changing.', { bothEras, ...notified('progress', (p) => Object.assign(p, { total: p.progress * 1e9, progress: p.progress - 2 })) }),
  progress.legal('progress-on-lists', 'list-with-token', 'Listing tools reports progress.', { bothEras, when: (x) => ['string', 'number'].includes(typeof x.meta.progressToken), ...precede('tools/list', (x) => notification('progress', { progressToken: x.meta.progressToken, progress: 0 })) }),
  listen.legal('listen-honours-nothing', 'listen', 'No change is promised, and the acknowledgment is empty.', edits(
    declaring((capabilities) => Object.assign(capabilities, { tools: {}, prompts: {}, resources: {} })),
    notified('subscriptions/acknowledged', (p) => (p.notifications = {})),
  )),
  listen.legal('listen-closes-gracefully', 'listen', 'The server ends each subscription at once, in good order.', closing((x) => ({ [`${META}subscriptionId`]: x.id }))),
  listen.legal('listen-updates-sub-resource', 'listen-resource', 'A watcher of a resource is told about a part of it.', watching((uri) => `${uri}/part`)),
  mrtr.legal('state-only-round', 'read', 'Reads and prompts first come back with nothing but a plain, harmless state.', deferring('again')),
  mrtr.legal('state-is-empty-string', 'read', 'Reads and prompts first come back with the empty string as their state.', deferring('')),
  mrtr.legal('state-works-once', 'retries', 'State is refused once a call has been completed with it.', singleUseState()),
  mrtr.legal('does-without-input', 'greet-unable', 'A client without elicitation gets a plain result, not an error.', error(-32021, (m, x) => {
    delete m.error;
    x.status = 200;
    m.result = { ...text('Hello, stranger!'), resultType: 'complete', _meta: complete()._meta };
  })),
  on('2026-07-28/client/elicitation').legal('form-of-every-kind', 'greet', 'A form has optional choices of every kind, and a field about a password policy.', result('tools/call', (r) => r.inputRequests && Object.assign(r.inputRequests.person.params.requestedSchema.properties, {
    tone: { type: 'string', oneOf: [{ const: 'warm', title: 'Warm' }], default: 'warm' },
    size: { type: 'string', enum: ['s'], enumNames: ['Small'] },
    tags: { type: 'array', items: { anyOf: [{ const: 'a', title: 'A' }] }, maxItems: 1 },
    showPasswordPolicy: { type: 'boolean', default: false },
    maxTokens: { type: 'integer', minimum: 1 },
  }))),
];

/** Has the server read another resource, if the header agrees with the body. @param {Exchange} x @param {string} uri */
function redirect(x, uri) {
  x.body.params.uri = uri;
  if (x.headers.get('mcp-name') === x.params.uri || x.headers.get('mcp-name') === encoded(x.params.uri)) x.headers.set('mcp-name', uri);
}

/** @param {number} limit @returns {Hooks} */
function expiring(limit) {
  /** @type {Map<string | null, number>} */
  const used = new Map();
  return {
    when: (x) => x.headers.has(SESSION),
    before(x) {
      const session = x.headers.get(SESSION);
      const count = (used.get(session) ?? 0) + Number(x.method !== undefined && x.id !== undefined);
      used.set(session, count);
      if (count > limit) x.headers.set(SESSION, 'expired');
    },
  };
}

/** @returns {Hooks} */
function freshCursors() {
  /** @type {Map<string, string>} */
  const real = new Map();
  return {
    before: (x) => real.has(x.params.cursor) && (x.body.params.cursor = real.get(x.params.cursor)),
    ...result('*', (r) => {
      if (!r.nextCursor) return;
      const shown = randomUUID();
      real.set(shown, r.nextCursor);
      r.nextCursor = shown;
    }),
  };
}

/** Puts off reads and prompts for one round. The state decides nothing, so it needs no seal. @param {string} requestState @returns {Hooks} */
function deferring(requestState) {
  return {
    when: (x) => ['resources/read', 'prompts/get'].includes(x.method),
    before: (x) => x.params.requestState === requestState && delete x.body.params.requestState,
    edit: (m, x) => m.result && x.params.requestState === undefined && (m.result = { resultType: 'input_required', requestState, _meta: m.result._meta }),
  };
}

/** @returns {Hooks} */
function singleUseState() {
  /** @type {Map<string, string>} */
  const unspent = new Map();
  return {
    before: (x) => typeof x.params.requestState === 'string' && (x.body.params.requestState = unspent.get(x.params.requestState) ?? 'spent'),
    ...result('tools/call', (r, x) => {
      if (r.requestState === undefined) return unspent.delete(x.params.requestState);
      const shown = randomUUID();
      unspent.set(shown, r.requestState);
      return (r.requestState = shown);
    }),
  };
}
