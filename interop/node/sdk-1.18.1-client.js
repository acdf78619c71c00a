// The smallest HTTP client on @modelcontextprotocol/sdk 1.18.1.
import { Client } from 'sdk-1.18.1/client/index.js';
import { StreamableHTTPClientTransport } from 'sdk-1.18.1/client/streamableHttp.js';
import { callEach, fill, target } from './common.js';

const client = new Client({ name: 'caller', version: '1.0.0' });
await client.connect(new StreamableHTTPClientTransport(new URL(String(target()))));
const { tools } = await client.listTools();
await callEach(tools, (tool) => client.callTool({ name: tool.name, arguments: fill(tool.inputSchema) }));
await client.close();
