// Lists tools and calls each, on @ai-sdk/mcp.
import { ElicitationRequestSchema, createMCPClient } from '@ai-sdk/mcp';
import { Experimental_StdioMCPTransport } from '@ai-sdk/mcp/mcp-stdio';
import { callToolSet } from './ai-sdk-tools.js';
import { fill, target } from './common.js';

const server = target();
const client = await createMCPClient({
  transport: server instanceof URL ? { type: 'http', url: server.href } : new Experimental_StdioMCPTransport(server),
  capabilities: { elicitation: {} },
});
client.onElicitationRequest(ElicitationRequestSchema, ({ params }) => ({
  action: 'accept',
  content: fill(params.requestedSchema ?? {}),
}));
await callToolSet(await client.tools());
await client.close();
