// What a layer sees of one client message and its answers, on either transport.
import { notebook } from './notebook.js';
import { paged } from './paging.js';

/** @typedef {any} Json Whatever is on the wire, well formed or not. */
/** @typedef {string | Buffer} Chunk */

/**
 * The points at which a layer can act, in the order in which they run.
 * @typedef {object} Hooks
 * @property {(server: import('@modelcontextprotocol/server').McpServer) => unknown} [setup] Adds to the catalog.
 * @property {(x: Exchange) => unknown} [when] The hooks below run only where this holds.
 * @property {(x: Exchange) => unknown} [before] Edits the request, or answers it.
 * @property {(message: Json, x: Exchange) => unknown} [edit] Edits an outgoing message in place.
 * @property {(message: Json, x: Exchange) => Json[]} [expand] Gives the messages to send in place of one.
 * @property {(x: Exchange) => unknown} [head] Edits the HTTP status and headers.
 * @property {(text: string, x: Exchange) => Chunk | Chunk[]} [frame] Edits a line, an event or a body; chunks go out apart.
 * @property {() => unknown} [endOfInput] Replaces the exit at the end of stdin.
 */

export const MODERN = '2026-07-28';
export const META = 'io.modelcontextprotocol/';

/** @param {string} text @returns {Json} */
export function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** @param {Json} message */
export const isResponse = (message) => message?.result !== undefined || message?.error !== undefined;

/** @param {Json} id @param {number} code @param {string} message */
export const failure = (id, code, message) => ({ jsonrpc: '2.0', id, error: { code, message } });

/** @param {Hooks} layer */
export const factory = (layer) => () => {
  const server = notebook();
  layer.setup?.(server);
  return server;
};

export class Exchange {
  verb = 'POST';
  path = '/mcp';
  headers = new Headers();
  status = 200;
  replyHeaders = new Headers();
  /** An answer given in the server's stead. @type {{ status: number, message?: Json, headers?: Record<string, string> } | undefined} */
  reply;
  /** Forces the form of a successful HTTP answer. @type {'json' | 'sse' | undefined} */
  form;
  /** Serves a legacy request without a session. */
  stateless = false;
  /** Ends the HTTP response after the current frame, or after its head. */
  hangUp = false;
  /** Leaves the HTTP response open when the server is done with it. */
  linger = false;
  /** Writes straight to the client. @type {(chunk: Chunk) => unknown} */
  write = () => {};

  /**
   * @param {Hooks} layer
   * @param {string} raw
   * @param {string | undefined} revision What the session or the connection says, for a message that does not.
   */
  constructor(layer, raw, revision) {
    this.layer = layer;
    this.raw = raw;
    /** The message as the client sent it. */
    this.sent = parse(raw);
    /** The message that the server will get. */
    this.body = parse(raw);
    this.id = this.sent?.id;
    this.method = this.sent?.method;
    this.params = this.sent?.params ?? {};
    this.meta = this.params._meta ?? {};
    const claimed = this.meta[`${META}protocolVersion`];
    this.revision = claimed ?? (this.method === 'initialize' ? this.params.protocolVersion : revision);
    this.modern = claimed !== undefined || (this.revision === MODERN && this.method !== 'initialize');
  }

  /** @returns {Hooks} */
  get hooks() {
    return !this.layer.when || this.layer.when(this) ? this.layer : {};
  }

  /** The text for the server: the client's own, unless the layer changed the message. */
  get forwarded() {
    const edited = JSON.stringify(this.body);
    return edited === JSON.stringify(this.sent) ? this.raw : edited;
  }

  /** @param {number} status @param {Json} [message] @param {Record<string, string>} [headers] */
  answer(status, message, headers) {
    this.reply = { status, message, headers };
  }

  /** @param {number} status @param {number} code */
  refuse(status, code) {
    this.answer(status, failure(this.id, code, 'Refused.'));
  }

  /** What the client gets for one message from the server. @param {Json} original @returns {Promise<Json[]>} */
  async outgoing(original) {
    const request = [this.body].flat().find((candidate) => candidate?.id === original.id);
    const message = paged(original, request);
    await this.hooks.edit?.(message, this);
    return this.hooks.expand?.(message, this) ?? [message];
  }

  /** @param {string} text @returns {Chunk[]} */
  chunks(text) {
    return [this.hooks.frame?.(text, this) ?? text].flat();
  }
}
