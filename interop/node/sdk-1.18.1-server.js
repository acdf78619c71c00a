// The smallest stdio server with an icon on @modelcontextprotocol/sdk 1.18.1, whose types make `sizes` a string.
import { McpServer } from 'sdk-1.18.1/server/mcp.js';
import { StdioServerTransport } from 'sdk-1.18.1/server/stdio.js';
import { ICON, READ_ONLY, text } from './common.js';

const server = new McpServer({ name: 'hello', version: '1.0.0', icons: [{ ...ICON, sizes: '1x1' }] });
server.registerTool('hello', { description: 'Says hello.', annotations: READ_ONLY }, () => text('Hello!'));
await server.connect(new StdioServerTransport());
