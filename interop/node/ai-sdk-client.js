// Lists tools and calls each, on @ai-sdk/mcp.
import { ElicitationRequestSchema, auth, createMCPClient } from '@ai-sdk/mcp';
import { Experimental_StdioMCPTransport } from '@ai-sdk/mcp/mcp-stdio';
import { callToolSet } from './ai-sdk-tools.js';
import { fill, target } from './common.js';
import { authProvider, loggingIn } from './oauth.js';

const server = target();

/**
 * @template T
 * @param {() => Promise<T> | T} action
 */
function authorized(action) {
  return loggingIn(action, (callback) => {
    const { code, iss } = Object.fromEntries(callback);
    return auth(authProvider, { serverUrl: String(server), authorizationCode: code, callbackIssuer: iss });
  });
}

const client = await authorized(() =>
  createMCPClient({
    transport: server instanceof URL ? { type: 'http', url: server.href, authProvider } : new Experimental_StdioMCPTransport(server),
    capabilities: { elicitation: {} },
  }),
);
client.onElicitationRequest(ElicitationRequestSchema, ({ params }) => ({
  action: 'accept',
  content: fill(params.requestedSchema ?? {}),
}));
await callToolSet(await client.tools(), authorized);
await client.close();
