// Gives @modelcontextprotocol/server-everything the command line of the other servers here.
// It listens on every interface and one of its tools fetches URLs, so run it under `interop/isolated`.
import { parseArgs } from 'node:util';

const { port, sse } = parseArgs({ options: { port: { type: 'string' }, sse: { type: 'boolean' } } }).values;
const overHttp = sse ? 'sse' : 'streamableHttp';
process.argv.splice(2, Infinity, port === undefined ? 'stdio' : overHttp);
if (port !== undefined) process.env.PORT = port;
await import(import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js'));
