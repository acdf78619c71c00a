// For each layer, a few direct requests that show it on the wire.
import { setTimeout as sleep } from 'node:timers/promises';
import { META } from './exchange.js';
import { cursorAt } from './paging.js';

/** @import { Json } from './exchange.js' */
/** @import { Client, Options } from './client.js' */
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

/** @param {Client} client */
async function retries(client) {
  const requestState = /"requestState":"([^"]+)/.exec(String(await greet(client)))?.[1];
  const person = { action: 'accept', content: { name: 'Ada' } };
  const retry = { name: 'greet', arguments: { occasion: 'day' }, requestState, inputResponses: { person } };
  const changes = [{}, { requestState: `x${requestState}` }, { arguments: { occasion: 'night' } }, { inputResponses: {} }, { inputResponses: { person, other: person } }];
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
  'null-id': list({ envelope: { id: null } }),
  'jsonrpc-1': list({ envelope: { jsonrpc: '1.0' } }),
  'broken-json': list({ raw: '{"jsonrpc":' }),
  batch: list({ raw: JSON.stringify([8, 9].map((id) => ({ jsonrpc: '2.0', id, method: 'ping' }))) }),
  notify: all(ask('notifications/other', {}, { envelope: { id: undefined } }), ask('notifications/cancelled', { requestId: 99 }, { envelope: { id: undefined } })),
  'unknown-method': ask('no/such'),
  'no-capabilities': list({ meta: { [`${META}clientCapabilities`]: undefined } }),
  'no-client-info': list({ meta: { [`${META}clientInfo`]: undefined } }),
  'bad-version': list({ meta: { [`${META}protocolVersion`]: '2099-01-01' }, headers: { 'mcp-protocol-version': '2099-01-01' } }),
  'wrong-version-header': list({ headers: { 'mcp-protocol-version': '2001-01-01' } }),
  'no-method-header': list({ headers: { 'mcp-method': null } }),
  'upper-method-header': list({ headers: { 'mcp-method': 'TOOLS/LIST' } }),
  'wrong-prompt-header': ask('prompts/get', { name: 'plan' }, { headers: { 'mcp-name': 'recap' } }),
  'no-uri-header': ask('resources/read', { uri: 'notes://todo' }, { headers: { 'mcp-name': null } }),
  'encoded-headers': call('forecast', { region: 'eu', days: 2 }, { headers: { 'mcp-name': `=?base64?${btoa('forecast')}?=`, 'mcp-param-region': '=?base64?ZXU=?=', 'mcp-param-days': '2' } }),
  'wrong-params': all(...[['region', 'us'], ['days', '3'], ['metric', 'false'], ['region', null], ['region', '=?BASE64?ZXU=?=']].map(([name, value]) => forecast({ [`mcp-param-${name}`]: value }))),
  'decimal-param': forecast({ 'mcp-param-days': '2.0' }),
  origins: all(list({ headers: FOREIGN }), list({ headers: { origin: 'http://localhost.foreign.invalid' } })),
  get: list({ verb: 'GET' }),
  'get-origin': list({ verb: 'GET', headers: FOREIGN }),
  delete: all(list({ verb: 'DELETE' }), ask('ping')),
  'no-session': list({ headers: { 'mcp-session-id': null } }),
  async resume(client) {
    const id = /^id: (.*)/m.exec(await client.request('prompts/get', { name: 'plan' }))?.[1] ?? '';
    await sleep(50);
    await list({ verb: 'GET', headers: { 'last-event-id': id } })(client);
  },
  echo: call('echo', { phrase: 'hi' }),
  add: call('add', { a: 1, b: 2 }),
  picture: call('picture'),
  count: logged('debug'),
  'count-quietly': all(logged('info'), call('count')),
  'bad-level': (client) => (client.modern ? logged('loud') : ask('logging/setLevel', { level: 'loud' }))(client),
  'bad-tool': call('nothing'),
  'bad-arguments': all(call('echo'), call('add', { a: 'x', b: 1 })),
  greet,
  'greet-unable': unable,
  'greet-then-unable': all(greet, unable),
  retries,
  listen: ask('subscriptions/listen', { notifications: { toolsListChanged: true } }),
  cancel: (client) => Promise.all([call('wait')(client), sleep(100).then(() => ask('notifications/cancelled', { requestId: client.lastId }, { envelope: { id: undefined } })(client))]),
  resources: ask('resources/list'),
  'last-resources': ask('resources/list', { cursor: cursorAt('resources', 3) }),
  templates: ask('resources/templates/list'),
  read: ask('resources/read', { uri: 'notes://todo' }),
  blob: ask('resources/read', { uri: 'notes://logo' }),
  note: ask('resources/read', { uri: 'notes://note/0' }),
  'bad-resource': ask('resources/read', { uri: 'notes://nothing' }),
  prompts: ask('prompts/list'),
  prompt: ask('prompts/get', { name: 'review', arguments: { language: 'rust' } }),
  'image-prompt': ask('prompts/get', { name: 'describe' }),
  'bad-prompt': all(ask('prompts/get', { name: 'nothing' }), ask('prompts/get', { name: 'review' })),
  complete: all(completing({ type: 'ref/prompt', name: 'review' }, 'language'), completing({ type: 'ref/resource', uri: 'notes://note/{id}' }, 'id'), completing({ type: 'ref/prompt', name: 'nothing' }, 'a')),
  'bad-cursor': all(ask('tools/list', { cursor: '?' }), ask('prompts/list', { cursor: '?' })),
  async 'cursor-twice'(client) {
    const cursor = /"nextCursor":"([^"]+)/.exec(await client.request('resources/list'))?.[1];
    await all(...Array(2).fill(ask('resources/list', { cursor })))(client);
  },
  stderr: list({}),
  end: all(list({}), (client) => client.endInput()),
};
