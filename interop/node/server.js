// A notebook server on @modelcontextprotocol/server, which serves both eras from one factory.
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { localhostHostValidation, localhostOriginValidation, toNodeHandler } from '@modelcontextprotocol/node';
import {
  McpServer,
  ResourceNotFoundError,
  ResourceTemplate,
  acceptedContent,
  completable,
  createMcpHandler,
  inputRequired,
  inputResponse,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import { ICON, LANGUAGES, READ_ONLY, portOption, text, userMessage } from './common.js';

const notes = ['Buy milk.'];
const Person = z.object({ name: z.string() });

/** @param {McpServer} server */
function addTools(server) {
  server.registerTool(
    'add',
    {
      description: 'Adds two numbers.',
      inputSchema: z.object({ a: z.number(), b: z.number() }),
      outputSchema: z.object({ sum: z.number() }),
      annotations: READ_ONLY,
      icons: [ICON],
    },
    ({ a, b }) => ({ ...text(JSON.stringify({ sum: a + b })), structuredContent: { sum: a + b } }),
  );
  server.registerTool(
    'weather',
    {
      description: 'Tells the weather in a region.',
      inputSchema: z.object({ region: z.string().meta({ 'x-mcp-header': 'Region' }) }),
      annotations: READ_ONLY,
    },
    ({ region }) => text(`It is sunny in ${region}.`),
  );
  server.registerTool(
    'count',
    {
      description: 'Counts, with progress and logging.',
      inputSchema: z.object({ to: z.int().min(1).max(10).default(3) }),
      annotations: READ_ONLY,
    },
    async ({ to }, { mcpReq }) => {
      const progressToken = mcpReq._meta?.progressToken;
      for (let progress = 1; progress <= to; progress++) {
        await mcpReq.log('info', `reached ${progress}`);
        if (progressToken !== undefined) {
          await mcpReq.notify({ method: 'notifications/progress', params: { progressToken, progress, total: to } });
        }
        await sleep(20);
      }
      return text(`Counted to ${to}.`);
    },
  );
  server.registerTool(
    'greet',
    { description: 'Asks for your name and greets you.', inputSchema: z.object({}), annotations: READ_ONLY },
    (_arguments, { mcpReq }) => {
      if (inputResponse(mcpReq.inputResponses, 'person').kind === 'missing') {
        const person = inputRequired.elicit({ message: 'What is your name?', requestedSchema: Person });
        return inputRequired({ inputRequests: { person } });
      }
      return text(`Hello, ${acceptedContent(mcpReq.inputResponses, 'person', Person)?.name ?? 'stranger'}!`);
    },
  );
  server.registerTool(
    'add_note',
    { description: 'Saves a note.', inputSchema: z.object({ note: z.string() }) },
    ({ note }) => text(`Saved as note ${notes.push(note) - 1}.`),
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
    if (note === undefined) throw new ResourceNotFoundError(uri.href);
    return { contents: [{ uri: uri.href, text: note }] };
  });
  const language = completable(z.string(), (typed) => LANGUAGES.filter((name) => name.startsWith(typed)));
  server.registerPrompt('review', { description: 'Asks for a code review.', argsSchema: z.object({ language }) }, (given) =>
    userMessage(`Review my ${given.language} code.`),
  );
  return server;
}

const port = portOption();
if (port === undefined) {
  serveStdio(notebook);
} else {
  const guards = [localhostHostValidation(), localhostOriginValidation()];
  const handle = toNodeHandler(createMcpHandler(notebook));
  createServer((request, response) => {
    if (request.url !== '/mcp') response.writeHead(404).end();
    else if (guards.every((allows) => allows(request, response))) void handle(request, response);
  }).listen(port, '127.0.0.1');
}
