// Lists tools and calls each, on @modelcontextprotocol/client.
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { callEach, fill, target } from './common.js';

const client = new Client(
  { name: 'caller', version: '1.0.0' },
  { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: 'auto' } },
);
client.setRequestHandler('elicitation/create', ({ params }) =>
  params.mode === 'url' ? { action: 'decline' } : { action: 'accept', content: fill(params.requestedSchema) },
);

const server = target();
await client.connect(server instanceof URL ? new StreamableHTTPClientTransport(server) : new StdioClientTransport(server));
const { tools } = await client.listTools();
await callEach(tools, (tool) => client.callTool({ name: tool.name, arguments: fill(tool.inputSchema) }));
await client.close();
