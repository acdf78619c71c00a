// A notebook server on @modelcontextprotocol/sdk, which speaks the legacy era and keeps sessions.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { completable } from '@modelcontextprotocol/sdk/server/completable.js';
import { createMcpExpressApp } from '@modelcontextprotocol/sdk/server/express.js';
import { McpServer, ResourceTemplate } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { McpError, isInitializeRequest } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { ICON, LANGUAGES, READ_ONLY, portOption, text, userMessage } from './common.js';

const RESOURCE_NOT_FOUND = -32002;
const notes = ['Buy milk.'];

/** @param {McpServer} server */
function addTools(server) {
  server.registerTool(
    'add',
    {
      description: 'Adds two numbers.',
      inputSchema: { a: z.number(), b: z.number() },
      outputSchema: { sum: z.number() },
      annotations: READ_ONLY,
    },
    ({ a, b }) => ({ ...text(JSON.stringify({ sum: a + b })), structuredContent: { sum: a + b } }),
  );
  server.registerTool(
    'weather',
    { description: 'Tells the weather in a region.', inputSchema: { region: z.string() }, annotations: READ_ONLY },
    ({ region }) => text(`It is sunny in ${region}.`),
  );
  server.registerTool(
    'count',
    {
      description: 'Counts, with progress and logging.',
      inputSchema: { to: z.int().min(1).max(10).default(3) },
      annotations: READ_ONLY,
    },
    async ({ to }, { _meta, sendNotification, sessionId }) => {
      const progressToken = _meta?.progressToken;
      for (let progress = 1; progress <= to; progress++) {
        await server.sendLoggingMessage({ level: 'info', data: `reached ${progress}` }, sessionId);
        if (progressToken !== undefined) {
          await sendNotification({ method: 'notifications/progress', params: { progressToken, progress, total: to } });
        }
        await sleep(20);
      }
      return text(`Counted to ${to}.`);
    },
  );
  server.registerTool('greet', { description: 'Asks for your name and greets you.', annotations: READ_ONLY }, async (extra) => {
    const answer = await server.server.elicitInput(
      {
        message: 'What is your name?',
        requestedSchema: { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] },
      },
      { relatedRequestId: extra.requestId },
    );
    return text(`Hello, ${answer.content?.name ?? 'stranger'}!`);
  });
  server.registerTool('add_note', { description: 'Saves a note.', inputSchema: { note: z.string() } }, ({ note }) =>
    text(`Saved as note ${notes.push(note) - 1}.`),
  );
}

function notebook() {
  const server = new McpServer({ name: 'notebook', version: '1.0.0', icons: [ICON] }, { capabilities: { logging: {} } });
  addTools(server);
  server.registerResource('notes', 'notes://all', { mimeType: 'text/plain' }, (uri) => ({
    contents: [{ uri: uri.href, mimeType: 'text/plain', text: notes.join('\n') }],
  }));
  server.registerResource('note', new ResourceTemplate('notes://note/{id}', { list: undefined }), {}, (uri, { id }) => {
    const note = notes[Number(id)];
    if (note === undefined) throw new McpError(RESOURCE_NOT_FOUND, 'No such note', { uri: uri.href });
    return { contents: [{ uri: uri.href, text: note }] };
  });
  const language = completable(z.string(), (typed) => LANGUAGES.filter((name) => name.startsWith(typed)));
  server.registerPrompt('review', { description: 'Asks for a code review.', argsSchema: { language } }, (given) =>
    userMessage(`Review my ${given.language} code.`),
  );
  return server;
}

/** @type {Map<unknown, StreamableHTTPServerTransport>} */
const sessions = new Map();

/**
 * @param {import('node:http').IncomingMessage & { body?: unknown }} request
 * @param {import('node:http').ServerResponse} response
 */
async function handle(request, response) {
  const sessionId = request.headers['mcp-session-id'];
  const session = sessions.get(sessionId);
  if (session) return session.handleRequest(request, response, request.body);
  if (sessionId !== undefined || !isInitializeRequest(request.body)) {
    const error = { code: -32000, message: 'No valid session' };
    response.writeHead(sessionId === undefined ? 400 : 404, { 'content-type': 'application/json' });
    return void response.end(JSON.stringify({ jsonrpc: '2.0', error, id: null }));
  }
  /** @type {StreamableHTTPServerTransport} */
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => void sessions.set(id, transport),
    onsessionclosed: (id) => void sessions.delete(id),
  });
  await notebook().connect(transport);
  return transport.handleRequest(request, response, request.body);
}

const port = portOption();
if (port === undefined) await notebook().connect(new StdioServerTransport());
else createMcpExpressApp().all('/mcp', handle).listen(port, '127.0.0.1');
