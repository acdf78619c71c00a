// Puts a layer between a stdio client and the SDK's stdio server.
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { Exchange, META, MODERN, factory, isResponse, parse } from './exchange.js';

/** @import { Readable, Writable } from 'node:stream' */
/** @import { Hooks, Json } from './exchange.js' */

/** Not `readline`, which also splits at U+2028. @param {Readable} stream */
async function* lines(stream) {
  /** @type {string[]} */
  let pieces = [];
  for await (const chunk of stream.setEncoding('utf8')) {
    const [first, ...later] = /** @type {string} */ (chunk).split('\n');
    pieces.push(first);
    for (const piece of later) {
      yield pieces.join('');
      pieces = [piece];
    }
  }
}

/** @param {Hooks} layer @param {Readable} input @param {Writable} output @param {() => unknown} exit */
export async function serveLines(layer, input, output, exit) {
  const [toServer, fromServer] = [new PassThrough(), new PassThrough()];
  const server = serveStdio(factory(layer), { transport: new StdioServerTransport(toServer, fromServer) });
  /** @type {Map<Json, Exchange>} */
  const pending = new Map();
  let latest = new Exchange(layer, '', undefined);
  let written = Promise.resolve();

  /** @param {Exchange} x @param {Json} original */
  function send(x, original) {
    written = written.then(async () => {
      for (const message of await x.outgoing(original)) {
        for (const [index, chunk] of x.chunks(`${JSON.stringify(message)}\n`).entries()) {
          if (index > 0) await sleep(2);
          output.write(chunk);
        }
      }
    });
  }

  async function relayOutput() {
    for await (const line of lines(fromServer)) {
      const message = parse(line);
      const id = isResponse(message) ? message.id : message.params?._meta?.[`${META}subscriptionId`];
      send(pending.get(id) ?? latest, message);
    }
  }

  void relayOutput();
  for await (const line of lines(input)) {
    const x = new Exchange(layer, line, latest.modern ? MODERN : latest.revision);
    x.write = (chunk) => output.write(chunk);
    if (x.method !== undefined && x.id !== undefined) pending.set(x.id, (latest = x));
    await x.hooks.before?.(x);
    if (!x.reply) toServer.write(`${x.forwarded}\n`);
    else if (x.reply.message) send(x, x.reply.message);
  }
  if (layer.endOfInput) return layer.endOfInput();
  toServer.end();
  await sleep(20);
  await server.close();
  await written;
  return exit();
}
