// Lists tools and calls each, on @modelcontextprotocol/client.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { callEach, fill, target } from './common.js';
import { authorized, connect } from './connect.js';

const client = new Client(
  { name: 'caller', version: '1.0.0' },
  { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: 'auto' } },
);
client.setRequestHandler('elicitation/create', ({ params }) =>
  params.mode === 'url' ? { action: 'decline' } : { action: 'accept', content: fill(params.requestedSchema) },
);

const server = target();
await (server instanceof URL ? connect(client, server) : client.connect(new StdioClientTransport(server)));
const { tools } = await client.listTools();
await callEach(tools, (tool) => authorized(() => client.callTool({ name: tool.name, arguments: fill(tool.inputSchema) })));
await client.close();
