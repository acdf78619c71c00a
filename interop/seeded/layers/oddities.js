// Behaviour that is unusual but allowed.
import { setTimeout as sleep } from 'node:timers/promises';
import { fromJsonSchema } from '@modelcontextprotocol/server';
import { READ_ONLY, text } from '../../node/common.js';
import { META, isResponse } from '../exchange.js';
import { PNG } from '../notebook.js';
import { cursorAt } from '../paging.js';
import { LAST_LEGACY, called, counter, entry, error, extraSchema, extraTool, isStream, notification, notified, on, precede, result } from './define.js';
import { renamedSessions } from './transports.js';

/** @import { Hooks, Json } from '../exchange.js' */

const base = on('2026-07-28/basic/index');
const http = on('2026-07-28/basic/transports/streamable-http');
const oldHttp = on('2025-11-25/basic/transports');
const stdio = on('2026-07-28/basic/transports/stdio');
const tools = on('2026-07-28/server/tools');
const resources = on('2026-07-28/server/resources');
const paging = on('2026-07-28/server/utilities/pagination');
const progress = on('2026-07-28/basic/patterns/progress');
const bothEras = /** @type {const} */ (true);

/** Edits each SSE event, in both eras. @param {(text: string) => string} change */
const framing = (change) => ({ bothEras, .../** @type {Hooks} */ ({ frame: (event, x) => (isStream(x) ? change(event) : event) }) });

/** Adds a read-only tool that really works. @param {string} name @param {Json} schema @returns {Hooks} */
const workingTool = (name, schema) => ({
  setup: (server) => server.registerTool(name, { description: 'Says yes.', inputSchema: fromJsonSchema(schema), annotations: READ_ONLY }, () => text('Yes.')),
});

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

const [requests, pings, lifetimes] = [counter(), counter(), counter()];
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

  oldHttp.legal('legacy-json', 'tools', 'Legacy answers are JSON, unless the server has to ask something.', { before: (x) => x.verb === 'POST' && !['greet', 'wait'].includes(x.params.name) && (x.form = 'json') }),
  oldHttp.legal('no-sessions', 'tools', 'The legacy era is served with no sessions and no streams.', { before: (x) => Object.assign(x, { stateless: true, form: 'json' }) }),
  oldHttp.legal('get-not-allowed', 'get', 'GET gets 405.', { before: (x) => x.verb === 'GET' && !x.headers.has('origin') && x.answer(405, undefined, { allow: 'POST, DELETE' }) }),
  oldHttp.legal('delete-not-allowed', 'delete', 'DELETE gets 405, and the session lives on.', { before: (x) => x.verb === 'DELETE' && !x.headers.has('origin') && x.answer(405, undefined, { allow: 'GET, POST' }) }),
  oldHttp.legal('session-id-punctuated', 'initialize', 'Session ids are long and full of visible punctuation.', renamedSessions((id) => `!"#$%&'()*+,/:;<=>?@[\\]^{|}~${id.repeat(6)}`)),
  oldHttp.legal('early-close-and-resume', 'resume', 'The connection of a prompt closes after priming; the answer comes on resumption.', {
    when: (x) => x.revision === LAST_LEGACY && (x.method === 'prompts/get' || x.headers.has('last-event-id')),
    edit: (m, x) => (x.hangUp = isResponse(m)),
    frame(event, x) {
      if (x.verb !== 'POST' || !/^data: ?$/m.test(event)) return event;
      x.hangUp = true;
      return `retry: 50\n${event}`;
    },
  }),
  on('2025-11-25/basic/utilities/ping').legal('stdio-server-pings', 'tools', 'The server pings the client before it lists tools.', {
    ...precede('tools/list', () => ({ jsonrpc: '2.0', id: `ping-${pings()}`, method: 'ping' })),
    before: (x) => x.method === undefined && /^ping-\d+$/.test(x.id) && x.answer(202),
  }),
  on('2025-11-25/server/tools').legal('stdio-spurious-list-changed', 'prompt', 'A declared list change is announced in the midst of other work.', precede('prompts/get', () => notification('tools/list_changed'))),
  on('2025-06-18/server/tools').legal('invalid-arguments-as-protocol-error', 'bad-arguments', 'In this revision, invalid arguments get -32602.', {
    edit: (m) => m.result?.isError && /validation/.test(m.result.content[0].text) && delete m.result && (m.error = { code: -32602, message: 'Invalid arguments.' }),
  }),

  stdio.legal('stdio-noisy-stderr', 'stderr', 'Each message logs an alarming 8 kB to stderr.', { bothEras, before: () => process.stderr.write(`ERROR ${'x'.repeat(8192)}\n`) }),
  stdio.legal('stdio-split-writes', 'echo', 'Lines arrive in pieces, cut inside characters.', { bothEras, frame: inPieces }),
  stdio.legal('stdio-padded-lines', 'echo', 'Lines have JSON white space around the message.', { bothEras, frame: (line) => ` \t${line.trimEnd()} \n` }),
  stdio.legal('stdio-unicode-line-separators', 'echo', 'Text holds raw U+2028, U+2029 and U+0085.', { bothEras, ...called('echo', (r) => (r.content[0].text += '\u2028\u2029\u0085')) }),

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

  tools.legal('unusual-tool-names', 'last-tools', 'Names are 128 characters long, one dot, or differ only in case.', { bothEras, edit: (m, x) => ['n'.repeat(128), '.', 'ECHO', '__proto__'].forEach((name) => extraTool({ name }).edit?.(m, x)) }),
  tools.legal('nested-header', 'last-tools', 'A nested property is mirrored under a name made of punctuation.', extraSchema({ o: { type: 'object', properties: { a: { type: 'string', 'x-mcp-header': "a!#$%&'*+.^_`|~" } } } })),
  tools.legal('array-output', 'add', 'A tool has an array as its structured output.', {
    edit(m, x) {
      entry('add', (t) => (t.outputSchema = { type: 'array', items: { type: 'number' } })).edit?.(m, x);
      called('add', (r) => Object.assign(r, text('[1]'), { structuredContent: [1] })).edit?.(m, x);
    },
  }),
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
  on('2026-07-28/basic/patterns/subscriptions').legal('listen-notifies-at-once', 'listen', 'A requested change follows right after the acknowledgment.', {
    expand: (m, x) => (m.params?.notifications?.toolsListChanged ? [m, notification('tools/list_changed', { _meta: { [`${META}subscriptionId`]: x.id } })] : [m]),
  }),
  on('2026-07-28/basic/patterns/mrtr').legal('form-mode-implied', 'greet', 'A form request leaves out its optional mode.', result('tools/call', (r) => delete r.inputRequests?.person.params.mode)),
];
