// Lists tools and calls each, on @modelcontextprotocol/sdk.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { callEach, fill, target } from './common.js';
import { authProvider, loggingIn } from './oauth.js';

const client = new Client({ name: 'caller', version: '1.0.0' }, { capabilities: { elicitation: { form: {} } } });
client.setRequestHandler(ElicitRequestSchema, ({ params }) =>
  params.mode === 'url' ? { action: 'decline' } : { action: 'accept', content: fill(params.requestedSchema) },
);

const server = target();
/** @type {StreamableHTTPClientTransport} */
let http;
const authorized = (/** @type {() => Promise<unknown>} */ action) => loggingIn(action, (callback) => http.finishAuth(callback.get('code') ?? ''));
await authorized(() =>
  client.connect(server instanceof URL ? (http = new StreamableHTTPClientTransport(server, { authProvider })) : new StdioClientTransport(server)),
);

// This SDK leaves paging to its caller.
let page = await client.listTools();
const tools = [...page.tools];
while (page.nextCursor !== undefined) {
  page = await client.listTools({ cursor: page.nextCursor });
  tools.push(...page.tools);
}
await callEach(tools, (tool) => authorized(() => client.callTool({ name: tool.name, arguments: fill(tool.inputSchema) })));
await client.close();
