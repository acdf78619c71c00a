// Puts a layer between an HTTP client and the plain endpoint.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { endpoint } from './endpoint.js';
import { Exchange, factory, isResponse, parse } from './exchange.js';

/** @import { IncomingMessage, ServerResponse } from 'node:http' */
/** @import { Hooks, Json } from './exchange.js' */

const SSE = 'text/event-stream';

/** @param {Json} message */
export const event = (message) => `event: message\ndata: ${JSON.stringify(message)}\n\n`;

/** The SDK's events, which it ends with a blank line. @param {Response} response @param {AbortSignal} signal */
async function* events(response, signal) {
  let rest = '';
  for await (const piece of response.body?.pipeThrough(new TextDecoderStream(), { signal }) ?? []) {
    const blocks = (rest + piece).split('\n\n');
    rest = blocks.pop() ?? '';
    for (const block of blocks) yield { block, message: parse(/^data: ([^\n]*)/m.exec(block)?.[1] ?? '') };
  }
}

/** @param {Exchange} x @param {ServerResponse} out */
function writeHead(x, out) {
  x.hooks.head?.(x);
  out.statusCode = x.status;
  out.setHeaders(x.replyHeaders);
}

/** @param {Exchange} x @param {string} text */
async function writeFrame(x, text) {
  for (const [index, chunk] of x.chunks(text).entries()) {
    if (index > 0) await sleep(2);
    x.write(chunk);
  }
}

/** @param {Exchange} x @param {Response} response @param {ServerResponse} out @param {AbortSignal} signal */
async function relayStream(x, response, out, signal) {
  writeHead(x, out);
  out.flushHeaders();
  if (x.hangUp) return;
  for await (const { block, message } of events(response, signal)) {
    if (message === undefined) await writeFrame(x, `${block}\n\n`);
    const id = /^id: .*\n/m.exec(block)?.[0] ?? '';
    for (const each of message === undefined ? [] : await x.outgoing(message)) {
      await writeFrame(x, (each.method === message.method ? id : '') + event(each));
    }
    if (x.hangUp) break;
  }
}

/** @param {Exchange} x @param {Json[]} originals @param {ServerResponse} out */
async function relayWhole(x, originals, out) {
  const messages = (await Promise.all(originals.map((message) => x.outgoing(message)))).flat();
  const batch = Array.isArray(x.sent) && x.status === 200;
  const stream = x.status === 200 && !batch && (x.form === 'sse' || messages.length > 1);
  if (messages.length > 0) x.replyHeaders.set('content-type', stream ? SSE : 'application/json');
  if (stream) x.replyHeaders.set('x-accel-buffering', 'no');
  writeHead(x, out);
  if (stream) for (const message of messages) await writeFrame(x, event(message));
  else await writeFrame(x, JSON.stringify(batch ? messages : messages[0]) ?? '');
}

/** @param {Exchange} x @param {Response} response @param {ServerResponse} out @param {AbortSignal} signal */
async function relay(x, response, out, signal) {
  x.status = response.status;
  x.replyHeaders = new Headers(response.headers);
  x.replyHeaders.delete('content-length');
  if (!response.headers.get('content-type')?.startsWith(SSE)) return relayWhole(x, [parse(await response.text()) ?? []].flat(), out);
  if (x.form !== 'json') return relayStream(x, response, out, signal);
  const responses = [];
  for await (const { message } of events(response, signal)) if (isResponse(message)) responses.push(message);
  return relayWhole(x, responses, out);
}

/** @param {Hooks} layer @param {number} port */
export async function serveHttp(layer, port) {
  const plain = endpoint(factory(layer));
  /** The revision that each session asked for. @type {Map<unknown, string>} */
  const revisions = new Map();

  /** @param {Exchange} x @param {AbortSignal} signal */
  async function respond(x, signal) {
    if (x.reply) return new Response(JSON.stringify(x.reply.message), x.reply);
    if (!/^\/mcp\/?(\?|$)/.test(x.path)) return new Response(null, { status: 404 });
    const body = x.verb === 'POST' ? x.forwarded : undefined;
    x.headers.delete('content-length');
    const response = await plain(new Request('http://127.0.0.1/mcp', { method: x.verb, headers: x.headers, body, signal }), x.stateless);
    if (x.method === 'initialize') revisions.set(response.headers.get('mcp-session-id'), x.revision);
    return response;
  }

  /** @param {IncomingMessage} request @param {ServerResponse} out @param {AbortSignal} signal */
  async function handle(request, out, signal) {
    const headers = new Headers(/** @type {Record<string, string>} */ (request.headers));
    const revision = revisions.get(request.headers['mcp-session-id']) ?? headers.get('mcp-protocol-version') ?? undefined;
    const x = new Exchange(layer, await readText(request), revision);
    Object.assign(x, { headers, verb: request.method, path: request.url });
    x.write = (chunk) => chunk.length > 0 && out.write(chunk);
    await x.hooks.before?.(x);
    await relay(x, await respond(x, signal), out, signal);
    if (!x.linger) out.end();
  }

  const server = createServer({ keepAliveTimeout: 120_000 }, (request, out) => {
    const gone = new AbortController();
    out.on('close', () => gone.abort());
    handle(request, out, gone.signal).catch((error) => {
      if (!gone.signal.aborted) console.error('seeded:', error);
      if (!out.headersSent) out.statusCode = 500;
      out.end();
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}/mcp`;
}
