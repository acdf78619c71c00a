// Lists, calls, reads and answers questions on the reference gateway, with @modelcontextprotocol/client.
// usage: gateway-client.js modern|legacy URL
import assert from 'node:assert/strict';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { fill } from './common.js';

const [era, url = ''] = process.argv.slice(2);
const client = new Client(
  { name: 'caller', version: '1.0.0' },
  { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: era === 'modern' ? 'auto' : 'legacy' } },
);
let questions = 0;
client.setRequestHandler('elicitation/create', ({ params }) => {
  assert(params.mode !== 'url');
  questions++;
  return { action: 'accept', content: fill(params.requestedSchema) };
});
await client.connect(new StreamableHTTPClientTransport(new URL(url)));
assert.equal(client.getNegotiatedProtocolVersion(), era === 'modern' ? '2026-07-28' : '2025-11-25');

// Each of these is on the last page of its list.
assert((await client.listTools()).tools.some(({ name }) => name === 'whoami'));
assert((await client.listPrompts()).prompts.some(({ name }) => name === 'visit_venus'));
assert((await client.listResources()).resources.some(({ uri }) => uri === 'test://watched-resource'));

assert.deepEqual((await client.callTool({ name: 'add', arguments: { a: 2, b: 3 } })).structuredContent, { sum: 5 });
const routed = { region: 'nörth', shard: 7, routing: { tenant: 'acme' } };
assert(!(await client.callTool({ name: 'echo_headers', arguments: routed })).isError);
assert.equal((await client.callTool({ name: 'show_content' })).content.length, 6);
assert.match(JSON.stringify(await client.readResource({ uri: 'demo://echo/hello' })), /"text":"hello"/);

assert.match(JSON.stringify(await client.callTool({ name: 'request_rounds' })), /color/);
assert.match(JSON.stringify(await client.readResource({ uri: 'demo://greeting' })), /Hello, text/);
assert.match(JSON.stringify(await client.getPrompt({ name: 'poem' })), /about text/);
assert.equal(questions, 4);
await client.close();
