// What the programs in this folder share. Nothing here touches an SDK.
import { parseArgs } from 'node:util';

export const ICON = {
  src: 'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  mimeType: 'image/png',
  sizes: ['1x1'],
};
export const READ_ONLY = { readOnlyHint: true };
export const LANGUAGES = ['javascript', 'python', 'rust'];

/** The port after `--port`. Without one, a server speaks stdio. */
export function portOption() {
  const { port } = parseArgs({ options: { port: { type: 'string' } } }).values;
  return port === undefined ? undefined : Number(port);
}

/** @param {string} value */
export function text(value) {
  return { content: [{ type: /** @type {const} */ ('text'), text: value }] };
}

/** @param {string} value */
export function userMessage(value) {
  return { messages: [{ role: /** @type {const} */ ('user'), content: text(value).content[0] }] };
}

/**
 * The server that a client is to use: a URL as the last argument, or else a command line.
 * @returns {URL | { command: string, args: string[] }}
 */
export function target() {
  const [command, ...args] = process.argv.slice(2);
  if (command === undefined) throw new Error('expected a URL or a server command');
  const last = args.at(-1) ?? command;
  return /^https?:/.test(last) ? new URL(last) : { command, args };
}

/** @type {Record<string, unknown>} */
const SAMPLES = { string: 'text', integer: 1, number: 1, boolean: true, array: [], object: {} };

/**
 * Plausible values for the top-level properties of a schema, as a model might write them.
 * @param {{ properties?: unknown }} schema
 * @returns {Record<string, any>}
 */
export function fill(schema) {
  const entries = Object.entries(schema.properties ?? {}).map(([name, property]) => [
    name,
    property?.default ?? property?.examples?.[0] ?? property?.const ?? property?.enum?.[0] ?? SAMPLES[property?.type],
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/**
 * Calls every tool, going on after a failure. Any failure makes the exit status 1.
 * @template {{ name: string }} Tool
 * @param {Tool[]} tools
 * @param {(tool: Tool) => unknown} call
 */
export async function callEach(tools, call) {
  for (const tool of tools) {
    try {
      await call(tool);
      console.log(`called ${tool.name}`);
    } catch (error) {
      console.error(`${tool.name}: ${error}`);
      process.exitCode = 1;
    }
  }
}
