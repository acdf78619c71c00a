// A server on @modelcontextprotocol/server with the bugs that bugs.tsv lists. With --sound it is their bug-free twin.
import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { localhostHostValidation, localhostOriginValidation, toNodeHandler } from '@modelcontextprotocol/node';
import { McpServer, createMcpHandler } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import { text } from '../node/common.js';

const { port, sound } = parseArgs({ options: { port: { type: 'string' }, sound: { type: 'boolean' } } }).values;
const BUGGY = !sound;

/** @type {Map<number, string | undefined>} */
const notes = new Map();
/** @type {Map<string, string[]>} */
const logs = new Map();
/** @type {Map<string, number[]>} */
const accounts = new Map();
let ticks = 0;
let theme = 'light';
/** @type {((server: McpServer) => void)[]} */
const tools = [];

/**
 * A tool whose handler gives text, or structured content if there is an output schema.
 * @template {z.ZodRawShape} Shape
 * @param {string} name
 * @param {string} description
 * @param {Shape} input
 * @param {(given: z.infer<z.ZodObject<Shape>>) => unknown} handler
 * @param {z.ZodRawShape} [output]
 */
function tool(name, description, input, handler, output) {
  const definition = { description, inputSchema: z.object(/** @type {z.ZodRawShape} */ (input)), outputSchema: output && z.object(output) };
  tools.push((server) =>
    server.registerTool(name, definition, async (given) => {
      const result = await handler(/** @type {z.infer<z.ZodObject<Shape>>} */ (given));
      return output ? { ...text(JSON.stringify(result)), structuredContent: result } : text(String(result));
    }),
  );
}

/**
 * Throws a TypeError where the code has not seen to it that there is a value.
 * @param {string | number | undefined} value
 */
function show(value) {
  return /** @type {string} */ (value).toString();
}

/** @param {string} reason */
function refuse(reason) {
  throw new Error(reason);
}

const units = z.enum(['celsius', 'fahrenheit', 'kelvin', 'rankine']);
tool('convert', 'Names a temperature.', { degrees: z.number(), unit: units }, ({ degrees, unit }) => {
  return `${degrees} ${show({ celsius: 'C', fahrenheit: 'F', kelvin: BUGGY ? undefined : 'K', rankine: 'R' }[unit])}`;
});
tool('percentile', 'Looks up a percentile.', { rank: z.int().min(0).max(100) }, ({ rank }) =>
  show([...Array(BUGGY ? 100 : 101).keys()][rank]),
);
tool('initial', 'Gives the first letter.', { word: z.string() }, ({ word }) => show([...word][0] ?? (BUGGY ? undefined : '')));
tool('frame', 'Gives the length prefix of a payload.', { payload: z.string() }, ({ payload }) =>
  Buffer.alloc(6).writeUIntBE(payload.length, 0, BUGGY ? 1 : 6),
);
tool('average', 'Averages whole numbers.', { values: z.array(z.int()) }, ({ values }) =>
  (BUGGY ? values : [0, ...values]).reduce((sum, value) => sum + value / values.length),
);
tool('encode', 'Encodes text as code units.', { text: z.string() }, (given) =>
  (BUGGY ? given.text.split('') : [...Buffer.from(given.text).toString()]).slice(0, 20).map(encodeURIComponent),
);
tool('greet', 'Greets a person.', { person: z.string(), title: z.string().optional() }, ({ person, title }) => {
  return `Hello, ${show(BUGGY ? title : (title ?? ''))} ${person}`;
});
const parcel = { carrier: z.enum(['post', 'courier', 'freight']), zone: z.enum(['home', 'near', 'far']), fragile: z.boolean() };
tool('ship', 'Prices a parcel.', parcel, ({ carrier, zone, fragile }) =>
  show(BUGGY && carrier === 'freight' && zone === 'far' && fragile ? undefined : 12),
);
tool('search', 'Searches the catalog. The query everything lists it all.', { query: z.string() }, ({ query }) =>
  show(BUGGY && query === 'everything' ? undefined : 'Nothing.'),
);
tool('split', 'Splits the work.', { parts: z.int().min(0).max(9).default(2) }, ({ parts }) =>
  BUGGY && parts === 0 ? new Promise(() => {}) : `Split into ${parts}.`,
);
tool('scale', 'Scales the picture.', { factor: z.int() }, ({ factor }) => (BUGGY && factor < 0 ? process.exit(70) : 'Scaled.'));
const level = z.int().min(0).max(50);
tool('spread', 'Measures a range.', { low: level, high: level }, ({ low, high }) => ({ spread: BUGGY && low > high ? 'none' : high - low }), {
  spread: z.number(),
});
tool('rate', 'Rates the service.', { stars: z.int().meta({ minimum: 1, maximum: 5 }) }, ({ stars }) =>
  stars < 1 || (stars > 5 && !BUGGY) ? refuse('Give from 1 to 5 stars') : 'Thanks.',
);

tool('create_note', 'Saves a note.', { text: z.string() }, (given) => ({ id: notes.set(notes.size + 1, given.text).size }), { id: z.int() });
tool('delete_note', 'Deletes a note.', { id: z.int() }, ({ id }) => {
  if (notes.get(id) === undefined) refuse('No such note');
  notes.set(id, undefined);
  return 'Deleted.';
});
tool('read_note', 'Reads a note.', { id: z.int() }, ({ id }) =>
  (BUGGY ? notes.has(id) : notes.get(id) !== undefined) ? show(notes.get(id)) : refuse('No such note'),
);
tool('open_log', 'Opens a log.', {}, () => {
  const handle = `log-${randomBytes(4).toString('hex')}`;
  logs.set(handle, ['open']);
  return `Opened ${handle} for writing.`;
});
tool('close_log', 'Closes a log.', { log: z.string() }, ({ log }) => {
  const states = logs.get(log);
  return states && (states.length > 0 || BUGGY) ? `It was ${show(states.pop())}.` : refuse('That log is not open');
});
tool('tick', 'Advances the clock.', {}, () => show(BUGGY && ++ticks === 25 ? undefined : 0));
tool('set_theme', 'Chooses the theme.', { theme: z.enum(['light', 'dark', 'contrast']) }, (given) => (theme = given.theme));
tool('render', 'Renders a heading in the theme.', { heading: z.string() }, ({ heading }) => {
  return `${heading} in ${show(BUGGY && theme === 'contrast' ? undefined : 'black')}`;
});
tool('open_account', 'Opens an account with one coin in it.', {}, () => {
  const id = randomBytes(8).toString('hex');
  accounts.set(id, [1]);
  return JSON.stringify({ account: { id } });
});
tool('withdraw', 'Takes a coin out.', { account_id: z.string() }, async (given) => {
  const coins = accounts.get(given.account_id);
  if (!coins?.length) return refuse('Nothing to withdraw');
  if (BUGGY) await sleep(20);
  return `Took ${show(coins.pop())}.`;
});

tool('divide', 'Divides. It has no bug: its error is deliberate.', { a: z.int(), b: z.int() }, ({ a, b }) =>
  b === 0 ? refuse('Division by zero') : a / b,
);
tool('export', 'Exports the catalog. It has no bug: it is slow.', { quality: z.enum(['draft', 'print']) }, ({ quality }) =>
  quality === 'print' ? sleep(3000, 'Exported.') : 'Exported.',
);

function planted() {
  const server = new McpServer({ name: 'planted', version: '1.0.0' });
  for (const register of tools) register(server);
  return server;
}

if (port === undefined) {
  serveStdio(planted);
} else {
  const guards = [localhostHostValidation(), localhostOriginValidation()];
  const handle = toNodeHandler(createMcpHandler(planted));
  createServer((request, response) => {
    if (guards.every((allows) => allows(request, response))) void handle(request, response);
  }).listen(Number(port), '127.0.0.1');
}
