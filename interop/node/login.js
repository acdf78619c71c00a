// Logs in to the reference gateway and steps up to its extra scope, on @modelcontextprotocol/client.
import { Client } from '@modelcontextprotocol/client';
import { authorized, connect } from './connect.js';

const [url = '', tool = ''] = process.argv.slice(2);
const client = new Client({ name: 'caller', version: '1.0.0' }, { versionNegotiation: { mode: 'auto' } });
await connect(client, new URL(url));
await authorized(() => client.listTools());
const { content, isError } = await authorized(() => client.callTool({ name: tool, arguments: {} }));
await client.close();
console.log(JSON.stringify(content));
process.exitCode = isError ? 1 : 0;
