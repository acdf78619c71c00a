// The vocabulary in which layers are written.
import { fromJsonSchema } from '@modelcontextprotocol/server';
import { READ_ONLY, text } from '../../node/common.js';
import { META, MODERN } from '../exchange.js';
import { LISTS } from '../paging.js';

/** @import { Exchange, Hooks, Json } from '../exchange.js' */

/**
 * @typedef {object} Layer
 * @property {string} name
 * @property {'must' | 'should' | 'legal'} level
 * @property {'http' | 'stdio'} transport
 * @property {string} page The page of the specification, revision first.
 * @property {string} line What the layer does.
 * @property {string} probe The requests, in `probes.js`, that show it.
 * @property {Hooks} hooks
 */

export const LAST_LEGACY = '2025-11-25';

/**
 * Defines layers for one page. They act in that page's era; under a revision before the last legacy one, in that
 * revision alone; and with `bothEras`, everywhere. A name that starts with `stdio-` is a stdio layer.
 * @param {string} page
 */
export function on(page) {
  const [revision] = page.split('/');
  /** @param {Exchange} x */
  const inScope = (x) => (revision === MODERN ? x.modern : !x.modern && [LAST_LEGACY, x.revision].includes(revision));
  /**
   * @param {Layer['level']} level
   * @returns {(name: string, probe: string, line: string, hooks: Hooks & { bothEras?: true }) => Layer}
   */
  const define = (level) => (name, probe, line, { bothEras, when = () => true, ...hooks }) => ({
    name,
    level,
    transport: name.startsWith('stdio-') ? 'stdio' : 'http',
    page,
    line,
    probe,
    hooks: { ...hooks, when: (x) => (bothEras || inScope(x)) && when(x) },
  });
  return { must: define('must'), should: define('should'), legal: define('legal') };
}

/** @typedef {(part: Json, x: Exchange) => unknown} Change */

/** Edits the results of a method, or of all for `*`. @param {string} method @param {Change} change @returns {Hooks} */
export const result = (method, change) => ({
  edit: (m, x) => m.result && ['*', x.method].includes(method) && change(m.result, x),
});

/** Edits one tool's finished results. @param {string} name @param {Change} change */
export const called = (name, change) => result('tools/call', (r, x) => x.params.name === name && r.content && !r.isError && change(r, x));

/** Edits the responses that have an error code. @param {number} code @param {Change} change @returns {Hooks} */
export const error = (code, change) => ({ edit: (m, x) => m.error?.code === code && change(m, x) });

/** Gives a method's errors another code. @param {string} method @param {number} from @param {number} to */
export const recode = (method, from, to) => error(from, (m, x) => ['*', x.method].includes(method) && (m.error.code = to));

/** Sends an error code under another HTTP status. @param {number} code @param {number} status */
export const restatus = (code, status) => error(code, (_, x) => (x.status = status));

/** Edits the parameters of a notification. @param {string} name @param {Change} change @returns {Hooks} */
export const notified = (name, change) => ({ edit: (m, x) => m.method === `notifications/${name}` && change(m.params, x) });

/** Edits the entry of a list that has a name. @param {string} name @param {Change} change */
export const entry = (name, change) =>
  result('*', (r, x) => {
    const found = r[LISTS.get(x.method) ?? '']?.find((/** @type {Json} */ item) => item.name === name);
    if (found) change(found, x);
  });

/** Lists one more tool, last of all. It is not read-only, so nobody calls it. @param {Json} fields */
export const extraTool = (fields) =>
  result('tools/list', (r) => r.nextCursor ?? r.tools.push({ name: 'extra', description: 'One more.', inputSchema: { type: 'object' }, ...fields }));

/** Lists one more tool, with these properties. @param {Json} properties @param {Json} [rest] */
export const extraSchema = (properties, rest) => extraTool({ inputSchema: { type: 'object', properties, ...rest } });

/** Turns a method's errors of one code into a result. @param {string} method @param {number} code @param {Json} fields */
export const succeed = (method, code, fields) =>
  error(code, (m, x) => {
    if (x.method !== method || x.status !== 200) return;
    delete m.error;
    m.result = { ...fields, ...(x.modern && complete()) };
  });

/** The fields that a sound modern result has. */
export const complete = () => ({
  resultType: 'complete',
  ttlMs: 0,
  cacheScope: 'private',
  _meta: { [`${META}serverInfo`]: { name: 'seeded-notebook', version: '1.0.0' } },
});

/** @param {string} name @param {Json} [params] */
export const notification = (name, params) => ({ jsonrpc: '2.0', method: `notifications/${name}`, params });

/** Sends a message ahead of a method's results. @param {string} method @param {(x: Exchange) => Json} make @returns {Hooks} */
export const precede = (method, make) => ({ expand: (m, x) => (m.result && x.method === method ? [make(x), m] : [m]) });

/** Edits the arguments of one tool's calls. @param {string} name @param {Change} change @returns {Hooks} */
export const calling = (name, change) => ({
  before: (x) => x.method === 'tools/call' && x.params.name === name && x.params.arguments instanceof Object && change(x.body.params.arguments, x),
});

/** Gives 1, 2, 3 and so on. */
export function counter() {
  let count = 0;
  return () => ++count;
}

/** @param {Exchange} x */
export const isStream = (x) => x.replyHeaders.get('content-type') === 'text/event-stream';

/** Makes several edits, in order. @param {Hooks[]} all @returns {Hooks} */
export const edits = (...all) => ({ edit: (m, x) => all.forEach((hooks) => hooks.edit?.(m, x)) });

/** Edits the capabilities that the server declares, in either era. @param {Change} change */
export const declaring = (change) => result('*', (r, x) => r.capabilities && change(r.capabilities, x));

/** Adds a read-only tool that really works. @param {string} name @param {Json} schema @returns {Hooks} */
export const workingTool = (name, schema) => ({
  setup: (server) => server.registerTool(name, { description: 'Says yes.', inputSchema: fromJsonSchema(schema), annotations: READ_ONLY }, () => text('Yes.')),
});

/** Gives the tool `add` another output schema and another result, with its text copy. @param {Json} outputSchema @param {Json} structuredContent */
export const output = (outputSchema, structuredContent) =>
  edits(
    entry('add', (t) => (t.outputSchema = outputSchema)),
    called('add', (r) => Object.assign(r, text(JSON.stringify(structuredContent)), { structuredContent })),
  );

/** Whether the plain endpoint will refuse the request for its origin. @param {Exchange} x */
export const isForeign = (x) => !/^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/.test(x.headers.get('origin') ?? 'http://localhost');

/** @param {Json} message */
export const asLine = (message) => `${JSON.stringify(message)}\n`;
