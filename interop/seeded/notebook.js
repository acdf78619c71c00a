// The ordinary SDK server that every layer is put in front of.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  McpServer,
  ResourceNotFoundError,
  ResourceTemplate,
  acceptedContent,
  completable,
  createRequestStateCodec,
  inputRequired,
  inputResponse,
} from '@modelcontextprotocol/server';
import * as z from 'zod';
import { ICON, LANGUAGES, READ_ONLY, text, userMessage } from '../node/common.js';

/** @import { ServerContext } from '@modelcontextprotocol/server' */

export const PNG = ICON.src.split(',')[1];
const IMAGE = { type: /** @type {const} */ ('image'), data: PNG, mimeType: 'image/png' };
const Person = z.object({ name: z.string() });
const notes = ['Buy milk.', 'Call the café.'];
// The key is fixed so that one stdio process accepts the state of another. It guards nothing of value.
const seal = createRequestStateCodec({ key: 'a public key for a test server, 32+ bytes', bind: (c) => c.mcpReq.method });

/**
 * @param {ServerContext} context
 * @param {number} progress
 * @param {number} total
 */
async function report({ mcpReq }, progress, total) {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return;
  await mcpReq.notify({ method: 'notifications/progress', params: { progressToken, progress, total } });
}

/**
 * @template {z.ZodRawShape} Shape
 * @param {string} description
 * @param {Shape} shape
 */
const readOnly = (description, shape) => ({ description, inputSchema: z.object(shape), annotations: READ_ONLY });

/** @param {McpServer} server */
function addQuickTools(server) {
  server.registerTool('echo', { ...readOnly('Repeats a phrase.', { phrase: z.string() }), icons: [ICON] }, ({ phrase }) =>
    text(`You said “${phrase}”.`),
  );
  const outputSchema = z.object({ sum: z.number(), terms: z.array(z.object({ value: z.number() })) });
  server.registerTool('add', { ...readOnly('Adds two numbers.', { a: z.number(), b: z.number() }), outputSchema }, ({ a, b }) => {
    const structuredContent = { sum: a + b, terms: [{ value: a }, { value: b }] };
    return { ...text(JSON.stringify(structuredContent)), structuredContent };
  });
  const mirrored = {
    region: z.string().meta({ 'x-mcp-header': 'Region' }),
    days: z.int().meta({ 'x-mcp-header': 'Days' }),
    metric: z.boolean().optional().meta({ 'x-mcp-header': 'Metric' }),
  };
  server.registerTool('forecast', readOnly('Tells the weather.', mirrored), ({ region }) => text(`Sunny in ${region}.`));
  server.registerTool('picture', readOnly('Draws a dot.', {}), () => ({ content: [...text('A dot.').content, IMAGE] }));
}

/** @param {McpServer} server */
function addLongTools(server) {
  server.registerTool('count', readOnly('Counts to three, with progress and logging.', {}), async (_, context) => {
    for (const [index, level] of /** @type {const} */ (['debug', 'info', 'error']).entries()) {
      await context.mcpReq.log(level, `reached ${index + 1}`);
      await report(context, index + 1, 3);
      await sleep(10);
    }
    return text('Counted to 3.');
  });
  server.registerTool('wait', readOnly('Takes most of a second, unless cancelled.', {}), async (_, context) => {
    for (let step = 1; step <= 4; step++) {
      await report(context, step, 4);
      await sleep(200, undefined, { signal: context.mcpReq.signal });
    }
    return text('Done waiting.');
  });
  server.registerTool('greet', readOnly('Asks your name and greets you.', { occasion: z.string() }), async ({ occasion }, context) => {
    const { inputResponses } = context.mcpReq;
    const sealedFor = context.mcpReq.requestState();
    if (sealedFor !== undefined && sealedFor !== occasion) throw new Error('The state belongs to another request.');
    if (sealedFor === undefined || inputResponse(inputResponses, 'person').kind === 'missing') {
      const person = inputRequired.elicit({ message: 'What is your name?', requestedSchema: Person });
      return inputRequired({ inputRequests: { person }, requestState: await seal.mint(occasion, context) });
    }
    return text(`Happy ${sealedFor}, ${acceptedContent(inputResponses, 'person', Person)?.name ?? 'stranger'}!`);
  });
}

/** @param {McpServer} server */
function addResources(server) {
  for (const name of ['readme', 'todo', 'ideas']) {
    server.registerResource(name, `notes://${name}`, { mimeType: 'text/plain', icons: [ICON] }, (uri) => ({
      contents: [{ uri: uri.href, mimeType: 'text/plain', text: `The ${name} page.` }],
    }));
  }
  server.registerResource('logo', 'notes://logo', { mimeType: 'image/png' }, (uri) => ({
    contents: [{ uri: uri.href, mimeType: 'image/png', blob: PNG }],
  }));
  const template = new ResourceTemplate('notes://note/{id}', { list: undefined, complete: { id: () => ['0', '1'] } });
  server.registerResource('note', template, { mimeType: 'text/plain' }, (uri, { id }) => {
    const note = notes[Number(id)];
    if (note === undefined) throw new ResourceNotFoundError(uri.href);
    return { contents: [{ uri: uri.href, mimeType: 'text/plain', text: note }] };
  });
}

/** @param {McpServer} server */
function addPrompts(server) {
  const language = completable(z.string(), (typed) => LANGUAGES.filter((name) => name.startsWith(typed)));
  const argsSchema = z.object({ language, focus: z.string().optional() });
  server.registerPrompt('review', { description: 'Asks for a code review.', argsSchema, icons: [ICON] }, (given) =>
    userMessage(`Review my ${given.language} code.`),
  );
  server.registerPrompt('plan', { description: 'Asks for a plan.' }, () => userMessage('Plan my day.'));
  server.registerPrompt('recap', { description: 'Asks for a recap.' }, () => userMessage('Recap my day.'));
  server.registerPrompt('describe', { description: 'Shows an image.' }, () => ({ messages: [{ role: 'user', content: IMAGE }] }));
}

export function notebook() {
  const server = new McpServer(
    { name: 'seeded-notebook', version: '1.0.0', icons: [ICON] },
    { capabilities: { logging: {} }, requestState: { verify: seal.verify } },
  );
  addQuickTools(server);
  addLongTools(server);
  server.registerTool('add_note', { description: 'Saves a note.', inputSchema: z.object({ note: z.string() }) }, ({ note }) =>
    text(`Saved as note ${notes.push(note) - 1}.`),
  );
  addResources(server);
  addPrompts(server);
  return server;
}
