// The smallest server on @modelcontextprotocol/server 2.0.0.
import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { McpServer, createMcpHandler } from 'server-2.0.0';
import { serveStdio } from 'server-2.0.0/stdio';
import { READ_ONLY, portOption, text } from './common.js';

function hello() {
  const server = new McpServer({ name: 'hello', version: '1.0.0' });
  server.registerTool('hello', { description: 'Says hello.', annotations: READ_ONLY }, () => text('Hello!'));
  return server;
}

const port = portOption();
if (port === undefined) serveStdio(hello);
else createServer(toNodeHandler(createMcpHandler(hello))).listen(port, '127.0.0.1');
