// usage: node serve.js [LAYER] [--port N]
// Serves the notebook behind one layer, or plain. With a port (0 for any), prints its URL; without, speaks stdio.
import { parseArgs } from 'node:util';
import { serveHttp } from './http.js';
import { LAYERS } from './layers/index.js';
import { serveLines } from './stdio.js';

const { values, positionals } = parseArgs({ options: { port: { type: 'string' } }, allowPositionals: true });
const [name = 'plain'] = positionals;
const hooks = name === 'plain' ? {} : LAYERS.find((layer) => layer.name === name)?.hooks;
if (hooks === undefined) {
  console.error(`There is no layer called ${name}; "score --list" shows them.`);
  process.exit(2);
}
if (values.port !== undefined) console.log(await serveHttp(hooks, Number(values.port)));
else await serveLines(hooks, process.stdin, process.stdout, () => process.stdout.write('', () => process.exit(0)));
