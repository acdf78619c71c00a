// usage: node verify.js [GLOB...]
// Sends each layer's probe with and without the layer and shows where the wire first differs. Fails if it does not.
import { Client } from './client.js';
import { serveHttp } from './http.js';
import { PROBES } from './probes.js';
import { mapBounded, select } from './select.js';

/** @import { Layer } from './layers/define.js' */

/** These only move the boundaries between writes, which a reader cannot see for certain; the bytes must stay the same. */
const SAME_BYTES = /split-writes$/;
const plainUrl = await serveHttp({}, 0);

/** @param {Layer} layer @param {boolean} layered */
async function record({ name, page, probe, transport, hooks }, layered) {
  const client = new Client(page.split('/')[0], probe === 'greet-unable' ? {} : { elicitation: {} });
  if (transport === 'stdio') client.start(layered ? name : 'plain');
  else client.connect(layered ? await serveHttp(hooks, 0) : plainUrl);
  if (!client.modern) await client.initialize();
  else if (transport === 'stdio' && probe !== 'bad-version') await client.request('server/discover');
  await PROBES[probe](client);
  client.child?.kill();
  return client.wire.replace(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g, 'UUID').replace(/v1\.[\w-]+\.[\w-]+/g, 'STATE');
}

/** @type {Map<string, Promise<string>>} */
const plainWires = new Map();

/** @param {Layer} layer */
async function verify(layer) {
  const key = [layer.page.split('/')[0], layer.transport, layer.probe].join();
  if (!plainWires.has(key)) plainWires.set(key, record(layer, false));
  const [plain = '', layered] = await Promise.all([plainWires.get(key), record(layer, true)]);
  let at = 0;
  while (at < plain.length && plain[at] === layered[at]) at++;
  const sound = (plain === layered) === SAME_BYTES.test(layer.name);
  const shown = JSON.stringify([plain.slice(Math.max(0, at - 20), at + 40), layered.slice(Math.max(0, at - 20), at + 70)]);
  console.log(`${sound ? 'ok' : 'FAILED'} ${layer.name} ${shown.replaceAll('\\"', "'")}`);
  return sound;
}

const outcomes = await mapBounded(select(process.argv.slice(2)), 4, verify);
console.log(`${outcomes.filter(Boolean).length} of ${outcomes.length} layers verified`);
process.exit(outcomes.every(Boolean) ? 0 : 1);
