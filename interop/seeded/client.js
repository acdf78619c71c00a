// A bare client that sends what it is told to and records what comes back.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { META, MODERN } from './exchange.js';

/** @import { Json } from './exchange.js' */
/** @typedef {{ envelope?: Json, meta?: Json, raw?: string, verb?: string, headers?: Record<string, string | null> }} Options */

const PATIENCE_MS = 1800;

export class Client {
  /** All that the server sent, one character for each byte. */
  wire = '';
  lastId = 0;
  /** @type {string | null} */
  session = null;

  /** @param {string} revision @param {Json} capabilities */
  constructor(revision, capabilities) {
    this.revision = revision;
    this.capabilities = capabilities;
    this.modern = revision === MODERN;
  }

  /** @param {string} url */
  connect(url) {
    this.url = url;
  }

  /** Starts the server on stdio. @param {string} layer */
  start(layer) {
    this.child = spawn(process.execPath, [fileURLToPath(new URL('serve.js', import.meta.url)), layer]);
    this.child.stdout.on('data', (bytes) => (this.wire += bytes.toString('latin1')));
    this.child.stderr.once('data', (bytes) => (this.wire += `[stderr ${bytes.subarray(0, 200)}]`));
  }

  async endInput() {
    if (!this.child) return;
    this.child.stdin.end();
    const outcome = await Promise.race([once(this.child, 'close').then(() => '[exited]'), sleep(PATIENCE_MS, '[still running]')]);
    this.wire += outcome;
  }

  async initialize(protocolVersion = this.revision) {
    this.session = null;
    const clientInfo = { name: 'probe', version: '1' };
    await this.request('initialize', { protocolVersion, capabilities: this.capabilities, clientInfo });
    await this.request('notifications/initialized', {}, { envelope: { id: undefined } });
  }

  /** @param {string} method @param {Json} [params] @param {Options} [options] @returns {Promise<string>} */
  async request(method, params = {}, options = {}) {
    const required = this.modern && {
      [`${META}protocolVersion`]: MODERN,
      [`${META}clientCapabilities`]: this.capabilities,
      [`${META}clientInfo`]: { name: 'probe', version: '1' },
    };
    const message = { jsonrpc: '2.0', id: ++this.lastId, method, params: { ...params, _meta: { ...required, ...options.meta } }, ...options.envelope };
    const start = this.wire.length;
    await (this.child ? this.#overStdio(message) : this.#overHttp(message, options));
    return this.wire.slice(start);
  }

  /** @param {Json} message */
  async #overStdio(message) {
    const start = this.wire.length;
    this.child?.stdin.write(`${JSON.stringify(message)}\n`);
    // The first answer also waits for the process to start.
    const deadline = Date.now() + (start === 0 ? 20_000 : PATIENCE_MS);
    const answered = () => /"(result|error)":|acknowledged/.test(this.wire.slice(start));
    while (message.id !== undefined && !answered() && Date.now() < deadline) await sleep(20);
    await sleep(150);
  }

  /** @param {Json} message @param {Options} options */
  async #overHttp(message, { verb = 'POST', raw = JSON.stringify(message), headers }) {
    const wanted = {
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      'mcp-protocol-version': this.revision,
      'mcp-session-id': this.session,
      ...(this.modern && { 'mcp-method': message.method, 'mcp-name': message.params.name ?? message.params.uri }),
      ...headers,
    };
    const present = /** @type {[string, string][]} */ (Object.entries(wanted).filter(([, value]) => value));
    const signal = AbortSignal.timeout(PATIENCE_MS);
    try {
      const response = await fetch(String(this.url), { method: verb, headers: present, body: verb === 'POST' ? raw : undefined, redirect: 'manual', signal });
      this.session ??= response.headers.get('mcp-session-id');
      this.wire += `[${response.status} ${[...response.headers].filter(([name]) => name !== 'date').join(' ')}]`;
      for await (const bytes of response.body ?? []) this.wire += Buffer.from(bytes).toString('latin1');
    } catch (error) {
      if (!signal.aborted) throw error;
      this.wire += '[still open]';
    }
  }
}
