// Runs mcpassay on the plain server and under each layer, and compares the failures. See `score` for the usage.
import { execFile, spawn } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { parse } from './exchange.js';
import { mapBounded, select } from './select.js';

/** @import { Layer } from './layers/define.js' */
/** @typedef {{ id: string, revision?: string, level: string, status: string, message?: string }} Result */
/** @typedef {{ failures: Result[], noVerdict?: string }} Run */
/** @typedef {{ layer: Layer, violations: Result[], advice: Result[], noVerdict?: string }} Outcome */

const SERVE = fileURLToPath(new URL('serve.js', import.meta.url));
const { values, positionals } = parseArgs({
  options: { jobs: { type: 'string', default: '4' }, limit: { type: 'string', default: '300' }, plain: { type: 'string' }, list: { type: 'boolean' } },
  allowPositionals: true,
});
const [jobs, limit] = [Number(values.jobs), Number(values.limit)];

/** @param {string} message @returns {never} */
function stop(message) {
  console.error(message);
  process.exit(2);
}

/** @param {string} binary @param {string[]} target @returns {Promise<Run>} */
function assay(binary, target) {
  const options = { timeout: limit * 1000, maxBuffer: 2 ** 28 };
  return new Promise((resolve) => {
    execFile(binary, ['server', '--format', 'json', ...target], options, (error, stdout, stderr) => {
      const report = parse(stdout);
      if (report && report.format !== 1) stop(`Report format ${report.format} is not known to this script.`);
      /** @type {Result[]} */
      const results = report?.results ?? [];
      const failures = results.filter(({ status }) => status === 'fail');
      if (report && (!error || (error.code === 1 && !error.killed))) return resolve({ failures });
      const how = error?.killed ? `stopped after ${limit} s` : `exit ${error?.code ?? error?.signal ?? 0}`;
      const why = report?.targets?.[0]?.incomplete ?? stderr.trim().split('\n').at(-1);
      resolve({ failures, noVerdict: `${how}: ${JSON.stringify(why)}` });
    });
  });
}

/** @param {string} binary @param {string} name @param {Layer['transport']} transport */
async function run(binary, name, transport) {
  if (transport === 'stdio') return assay(binary, ['--', process.execPath, SERVE, name]);
  const server = spawn(process.execPath, [SERVE, name, '--port', '0'], { stdio: ['ignore', 'pipe', 'inherit'] });
  try {
    for await (const url of createInterface(server.stdout)) return await assay(binary, [url]);
    return stop(`The server did not start under ${name}.`);
  } finally {
    server.kill();
  }
}

/** @param {Result} result */
const key = ({ id, revision }) => `${id}@${revision ?? 'any'}`;
/** @param {Result} result */
const isViolation = ({ level }) => level !== 'advice';

/** @param {Layer} layer @param {Run} layered @param {Result[]} plain @returns {Outcome} */
function compare(layer, { failures, noVerdict }, plain) {
  const known = new Set(plain.map((result) => key(result) + isViolation(result)));
  const fresh = failures.filter((result) => !known.has(key(result) + isViolation(result)));
  return { layer, noVerdict, violations: fresh.filter(isViolation), advice: fresh.filter((result) => !isViolation(result)) };
}

/** @param {Outcome} outcome */
function verdict({ layer, violations, advice, noVerdict }) {
  if (layer.level === 'legal') return violations.length > 0 || noVerdict ? 'blamed' : 'accepted';
  if (violations.length > 0) return 'noticed';
  if (noVerdict) return 'no verdict';
  return advice.length > 0 ? 'advice only' : 'missed';
}

/** @param {Layer} layer */
const describe = ({ name, level, transport, page, line }) => `${name} (${level}, ${transport}, ${page}): ${line}`;

/** @param {Result} result */
const detail = (result) => `    ${result.level} ${key(result)}: ${JSON.stringify(result.message ?? '')}`;

/** @param {Outcome[]} outcomes */
function print(outcomes) {
  /** @param {ReturnType<typeof verdict>} wanted */
  const having = (wanted) => outcomes.filter((outcome) => verdict(outcome) === wanted);
  console.log('\nnoticed:');
  for (const { layer, violations, noVerdict } of having('noticed')) {
    const ids = new Set(violations.map(({ id, level }) => `${id} (${level})`));
    console.log(`  ${layer.name} (${layer.level}): ${[...ids].join(', ')}${noVerdict ? `; no verdict, ${noVerdict}` : ''}`);
  }
  for (const heading of /** @type {const} */ (['advice only', 'no verdict', 'missed', 'blamed'])) {
    console.log(`\n${heading}:`);
    for (const { layer, violations, advice, noVerdict } of having(heading)) {
      console.log([`  ${describe(layer)}`, ...[...violations, ...advice].map(detail), ...(noVerdict ? [`    ${noVerdict}`] : [])].join('\n'));
    }
  }
  const oddities = having('blamed').length + having('accepted').length;
  const rest = /** @type {const} */ (['advice only', 'no verdict', 'missed']).map((name) => `${having(name).length} ${name}`);
  console.log(`\nfaults: ${having('noticed').length} of ${outcomes.length - oddities} noticed; ${rest.join(', ')}`);
  console.log(`oddities: ${having('blamed').length} of ${oddities} blamed`);
  return having('noticed').length + having('accepted').length === outcomes.length;
}

/** @param {string} binary @param {Layer[]} layers */
async function score(binary, layers) {
  /** @type {Record<string, Result[]>} */
  const plain = values.plain && existsSync(values.plain) ? JSON.parse(readFileSync(values.plain, 'utf8')) : {};
  for (const transport of new Set(layers.map((layer) => layer.transport)).difference(new Set(Object.keys(plain)))) {
    const { failures, noVerdict } = await run(binary, 'plain', transport);
    if (noVerdict) stop(`No verdict on the plain server over ${transport}; ${noVerdict}`);
    console.log([`plain server over ${transport}: ${failures.length} failures`, ...failures.map(detail)].join('\n'));
    plain[transport] = failures;
  }
  if (values.plain) writeFileSync(values.plain, JSON.stringify(plain));
  const outcomes = await mapBounded(layers, jobs, async (layer) => {
    const outcome = compare(layer, await run(binary, layer.name, layer.transport), plain[layer.transport]);
    console.error(`${layer.name}: ${verdict(outcome)}`);
    return outcome;
  });
  return print(outcomes);
}

if (values.list) console.log(select(positionals).map(describe).join('\n'));
else if (positionals.length === 0) stop('usage: score [--jobs N] [--limit SECONDS] [--plain FILE] MCPASSAY [GLOB...], or score --list [GLOB...]');
else if (![jobs, limit].every((n) => Number.isInteger(n) && n > 0)) stop('--jobs and --limit take a positive integer.');
else process.exitCode = (await score(positionals[0], select(positionals.slice(1)))) ? 0 : 1;
