// For each layer, a few direct requests that show it on the wire.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from './client.js';
import { META } from './exchange.js';
import { cursorAt } from './paging.js';

/** @import { Json } from './exchange.js' */
/** @import { Options } from './client.js' */
/** @typedef {(client: Client) => Promise<unknown>} Probe */

/** @param {string} method @param {Json} [params] @param {Options} [options] @returns {Probe} */
const ask = (method, params, options) => (client) => client.request(method, params, options);
/** @param {string} name @param {Json} [given] @param {Options} [options] */
const call = (name, given = {}, options) => ask('tools/call', { name, arguments: given }, options);
/** @param {Options} options */
const list = (options) => ask('tools/list', {}, options);
/** @param {Probe[]} probes @returns {Probe} */
const all = (...probes) => async (client) => {
  for (const probe of probes) await probe(client);
};
/** @param {Record<string, string | null>} headers */
const forecast = (headers) =>
  call('forecast', { region: 'eu', days: 2, metric: true }, { headers: { 'mcp-param-region': 'eu', 'mcp-param-days': '2', 'mcp-param-metric': 'true', ...headers } });
/** @param {Json} ref @param {string} name */
const completing = (ref, name) => ask('completion/complete', { ref, argument: { name, value: '' } });
/** @param {string} level */
const logged = (level) => call('count', {}, { meta: { progressToken: 5, [`${META}logLevel`]: level } });
const greet = call('greet', { occasion: 'day' });
const unable = call('greet', { occasion: 'day' }, { meta: { [`${META}clientCapabilities`]: {} } });
const lastTools = ask('tools/list', { cursor: cursorAt('tools', 6) });
const FOREIGN = { origin: 'http://foreign.invalid' };

const NO_VERSION = { [`${META}protocolVersion`]: undefined };
const FUTURE = { meta: { [`${META}protocolVersion`]: '2099-01-01' }, headers: { 'mcp-protocol-version': '2099-01-01' } };
const person = { action: 'accept', content: { name: 'Ada' } };
/** @param {string} name @param {Json} [params] */
const notify = (name, params) => ask(`notifications/${name}`, params, { envelope: { id: undefined } });
/** @param {Json} notifications @param {Options} [options] */
const listen = (notifications, options) => ask('subscriptions/listen', { notifications }, options);
const TOOLS = { toolsListChanged: true };
/** Starts the second probe while the first is running. @param {Probe} first @param {Probe} second @returns {Probe} */
const during = (first, second) => (client) => Promise.all([first(client), sleep(100).then(() => second(client))]);
/** @param {string} region */
const wrapped = (region) => call('forecast', { region, days: 2 }, { headers: { 'mcp-param-region': `=?base64?${Buffer.from(region).toString('base64')}?=`, 'mcp-param-days': '2' } });

/** The parameters of a sound retry. @param {Client} client */
async function retryOf(client) {
  const requestState = /"requestState":"([^"]+)/.exec(String(await greet(client)))?.[1];
  return { name: 'greet', arguments: { occasion: 'day' }, requestState, inputResponses: { person } };
}

/** @param {(retry: Json) => Json} change @param {Options} [options] @returns {Probe} */
const retrying = (change, options) => async (client) => {
  const retry = await retryOf(client);
  return client.request('tools/call', { ...retry, ...change(retry) }, options);
};

/** @param {Client} client */
async function retryElsewhere(client) {
  const other = new Client(client.revision, client.capabilities);
  other.start('plain');
  const retry = await retryOf(other);
  other.child?.kill();
  await client.request('tools/call', retry);
}

/** Resumes the stream of a prompt. @param {Probe} meanwhile @returns {Probe} */
const resuming = (meanwhile) => async (client) => {
  const id = /^id: (.*)/m.exec(await client.request('prompts/get', { name: 'plan' }))?.[1] ?? '';
  await meanwhile(client);
  await list({ verb: 'GET', headers: { 'last-event-id': id } })(client);
};

/** @param {Client} client */
async function retries(client) {
  const retry = await retryOf(client);
  const changes = [{}, { requestState: `x${retry.requestState}` }, { arguments: { occasion: 'night' } }, { inputResponses: {} }, { inputResponses: { person, other: person } }];
  for (const change of changes) await client.request('tools/call', { ...retry, ...change });
}

/** @type {Record<string, Probe>} */
export const PROBES = {
  initialize: async () => {},
  'initialize-unknown': (client) => client.initialize('2001-01-01'),
  discover: ask('server/discover'),
  ping: ask('ping'),
  tools: list({}),
  'last-tools': lastTools,
  repeat: all(...Array(6).fill(list({}))),
  concurrent: (client) => Promise.all([call('wait')(client), sleep(200).then(() => call('wait')(client))]),
  'call-then-list': all(call('picture'), lastTools),
  ids: all(...['12', 0, 2 ** 40, -3, 'é', ''].map((id) => ask('prompts/get', { name: 'plan' }, { envelope: { id } }))),
  'long-id': list({ envelope: { id: 'i'.repeat(100) } }),
  'error-then-list': all(ask('no/such'), list({})),
  'list-and-read': (client) => Promise.all([list({})(client), ask('resources/read', { uri: 'notes://todo' })(client)]),
  'bare-ping': ask('ping', {}, { envelope: { params: undefined } }),
  'many-pings': all(...Array(13).fill(ask('ping'))),
  respond: list({ raw: '{"jsonrpc":"2.0","id":0,"result":{}}' }),
  'notify-batch': list({ raw: '[{"jsonrpc":"2.0","method":"notifications/roots/list_changed"}]' }),
  'null-id': list({ envelope: { id: null } }),
  'jsonrpc-1': list({ envelope: { jsonrpc: '1.0' } }),
  'broken-json': list({ raw: '{"jsonrpc":' }),
  batch: list({ raw: JSON.stringify([8, 9].map((id) => ({ jsonrpc: '2.0', id, method: 'ping' }))) }),
  notify: all(notify('other'), notify('cancelled', { requestId: 99 })),
  'unknown-method': ask('no/such'),
  'no-capabilities': list({ meta: { [`${META}clientCapabilities`]: undefined } }),
  'no-client-info': list({ meta: { [`${META}clientInfo`]: undefined } }),
  'bad-version': list(FUTURE),
  'call-bad-version': call('picture', {}, FUTURE),
  'call-without-capabilities': call('picture', {}, { meta: { [`${META}clientCapabilities`]: undefined } }),
  'no-version': list({ meta: NO_VERSION }),
  'no-version-header': list({ headers: { 'mcp-protocol-version': null } }),
  'legacy-hello': ask('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'probe', version: '1' } }, { envelope: { id: 'hello' }, meta: { ...NO_VERSION, [`${META}clientCapabilities`]: undefined, [`${META}clientInfo`]: undefined }, headers: { 'mcp-protocol-version': null, 'mcp-method': null } }),
  'wrong-version-header': list({ headers: { 'mcp-protocol-version': '2001-01-01' } }),
  'no-method-header': list({ headers: { 'mcp-method': null } }),
  'upper-method-header': list({ headers: { 'mcp-method': 'TOOLS/LIST' } }),
  'wrong-prompt-header': ask('prompts/get', { name: 'plan' }, { headers: { 'mcp-name': 'recap' } }),
  'no-uri-header': ask('resources/read', { uri: 'notes://todo' }, { headers: { 'mcp-name': null } }),
  'encoded-headers': call('forecast', { region: 'eu', days: 2 }, { headers: { 'mcp-name': `=?base64?${btoa('forecast')}?=`, 'mcp-param-region': '=?base64?ZXU=?=', 'mcp-param-days': '2' } }),
  'wrong-params': all(...[['region', 'us'], ['days', '3'], ['metric', 'false'], ['region', null], ['region', '=?BASE64?ZXU=?=']].map(([name, value]) => forecast({ [`mcp-param-${name}`]: value }))),
  'decimal-param': forecast({ 'mcp-param-days': '2.0' }),
  'fraction-param': forecast({ 'mcp-param-days': '2.5' }),
  'broken-base64': forecast({ 'mcp-param-region': '=?base64?Z!XU=?=' }),
  'awkward-params': all(...['Zürich', ' padded ', '=?base64?ZXU=?='].map(wrapped)),
  'falsy-params': call('forecast', { region: 'eu', days: 0 }, { headers: { 'mcp-param-region': 'eu', 'mcp-param-days': '3' } }),
  'nested-param': call('locate', { place: { zone: 'a' } }, { headers: { 'mcp-param-zone': 'b' } }),
  'upper-name-header': call('picture', {}, { headers: { 'mcp-name': 'PICTURE' } }),
  'local-origin': list({ headers: { origin: 'http://localhost' } }),
  'delete-origin': list({ verb: 'DELETE', headers: FOREIGN }),
  'delete-then-notify': all(list({ verb: 'DELETE' }), notify('roots/list_changed')),
  'stray-session': list({ headers: { 'mcp-session-id': 'stray' } }),
  origins: all(list({ headers: FOREIGN }), list({ headers: { origin: 'http://localhost.foreign.invalid' } })),
  get: list({ verb: 'GET' }),
  'get-origin': list({ verb: 'GET', headers: FOREIGN }),
  delete: all(list({ verb: 'DELETE' }), ask('ping')),
  'no-session': list({ headers: { 'mcp-session-id': null } }),
  resume: resuming(() => sleep(50)),
  'resume-late': resuming(ask('ping')),
  echo: call('echo', { phrase: 'hi' }),
  add: call('add', { a: 1, b: 2 }),
  picture: call('picture'),
  count: logged('debug'),
  'count-quietly': all(logged('info'), call('count')),
  'count-errors': logged('error'),
  'count-twice': all(logged('error'), call('count', {}, { meta: { progressToken: 6 } })),
  'count-while-listening': (client) => during(client.modern ? listen(TOOLS) : list({ verb: 'GET' }), logged('error'))(client),
  'list-with-token': list({ meta: { progressToken: 5 } }),
  'line-separator': call('echo', { phrase: 'a\u2028b' }),
  'large-sum': all(list({}), call('add', { a: 1, b: 101 })),
  'extra-argument': all(list({}), call('echo', { phrase: 'hi', other: 1 })),
  'upper-tool': call('PICTURE'),
  'bad-level': (client) => (client.modern ? logged('loud') : ask('logging/setLevel', { level: 'loud' }))(client),
  'bad-tool': call('nothing'),
  'bad-arguments': all(call('echo'), call('add', { a: 'x', b: 1 })),
  greet,
  'greet-unable': unable,
  'greet-then-unable': all(greet, unable),
  retries,
  'greet-twice': all(greet, greet),
  'greet-url-only': call('greet', { occasion: 'day' }, { meta: { [`${META}clientCapabilities`]: { elicitation: { url: {} } } } }),
  decline: retrying(() => ({ inputResponses: { person: { action: 'decline' } } })),
  'unsigned-retry': retrying(({ requestState }) => ({ requestState: requestState.replace(/[^.]*$/, '') })),
  'retry-wrong-name': retrying(() => ({}), { headers: { 'mcp-name': 'echo' } }),
  'retry-elsewhere': retryElsewhere,
  listen: listen(TOOLS),
  'listen-false': listen({ ...TOOLS, promptsListChanged: false }),
  'listen-resource': listen({ resourceSubscriptions: ['notes://todo'] }),
  'listen-twice': all(listen(TOOLS), listen(TOOLS)),
  'listen-cancel': all(listen(TOOLS, { envelope: { id: 'watch' } }), notify('cancelled', { requestId: 'watch' }), list({})),
  'listen-wrong-method': listen(TOOLS, { headers: { 'mcp-method': 'tools/list' } }),
  'listen-origin': listen(TOOLS, { headers: FOREIGN }),
  'cancel-unknown': during(call('wait'), notify('cancelled', { requestId: 99 })),
  'bad-cancel': all(notify('cancelled'), list({})),
  cancel: during(call('wait'), (client) => notify('cancelled', { requestId: client.lastId })(client)),
  resources: ask('resources/list'),
  'last-resources': ask('resources/list', { cursor: cursorAt('resources', 3) }),
  templates: ask('resources/templates/list'),
  read: ask('resources/read', { uri: 'notes://todo' }),
  blob: ask('resources/read', { uri: 'notes://logo' }),
  note: ask('resources/read', { uri: 'notes://note/0' }),
  'bad-resource': ask('resources/read', { uri: 'notes://nothing' }),
  'bad-note': ask('resources/read', { uri: 'notes://note/99' }),
  'last-prompts': ask('prompts/list', { cursor: cursorAt('prompts', 3) }),
  prompts: ask('prompts/list'),
  prompt: ask('prompts/get', { name: 'review', arguments: { language: 'rust' } }),
  'image-prompt': ask('prompts/get', { name: 'describe' }),
  'bad-prompt': all(ask('prompts/get', { name: 'nothing' }), ask('prompts/get', { name: 'review' })),
  complete: all(completing({ type: 'ref/prompt', name: 'review' }, 'language'), completing({ type: 'ref/resource', uri: 'notes://note/{id}' }, 'id'), completing({ type: 'ref/prompt', name: 'nothing' }, 'a')),
  'no-completion': ask('completion/complete', { ref: { type: 'ref/prompt', name: 'review' }, argument: { name: 'language', value: 'zz' } }),
  'middle-tools': ask('tools/list', { cursor: cursorAt('tools', 3) }),
  'bad-template-cursor': ask('resources/templates/list', { cursor: '?' }),
  'bad-cursor': all(ask('tools/list', { cursor: '?' }), ask('prompts/list', { cursor: '?' })),
  async 'cursor-twice'(client) {
    const cursor = /"nextCursor":"([^"]+)/.exec(await client.request('resources/list'))?.[1];
    await all(...Array(2).fill(ask('resources/list', { cursor })))(client);
  },
  stderr: list({}),
  end: all(list({}), (client) => client.endInput()),
};
