// A driver for @modelcontextprotocol/conformance, on @modelcontextprotocol/client.
import {
  Client,
  ClientCredentialsProvider,
  CrossAppAccessProvider,
  DpopSession,
  PrivateKeyJwtProvider,
  requestJwtAuthorizationGrant,
} from '@modelcontextprotocol/client';
import { callEach, fill } from './common.js';
import { authorized, connect } from './connect.js';
import { authProvider } from './oauth.js';

const scenario = process.env.MCP_CONFORMANCE_SCENARIO ?? '';
const isModern = process.env.MCP_CONFORMANCE_PROTOCOL_VERSION === '2026-07-28';
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');

/** @returns {Promise<import('@modelcontextprotocol/client').OAuthClientProvider>} */
async function provider() {
  const credentials = { clientId: context.client_id, clientSecret: context.client_secret };
  switch (scenario) {
    case 'auth/client-credentials-basic':
      return new ClientCredentialsProvider(credentials);
    case 'auth/client-credentials-jwt':
      return new PrivateKeyJwtProvider({ ...credentials, privateKey: context.private_key_pem, algorithm: context.signing_algorithm });
    case 'auth/enterprise-managed-authorization':
      return new CrossAppAccessProvider({
        ...credentials,
        assertion: async ({ authorizationServerUrl: audience, resourceUrl: resource }) => {
          const user = { tokenEndpoint: context.idp_token_endpoint, idToken: context.idp_id_token, clientId: context.idp_client_id };
          return (await requestJwtAuthorizationGrant({ ...user, audience, resource })).jwtAuthGrant;
        },
      });
    case 'auth/dpop':
    case 'auth/dpop-nonce': {
      const session = await DpopSession.create();
      return { ...authProvider, dpop: () => session };
    }
    case 'auth/pre-registration':
      authProvider.saveClientInformation({ client_id: context.client_id, client_secret: context.client_secret, issuer: context.issuer });
  }
  return { ...authProvider, clientMetadataUrl: 'https://conformance-test.local/client-metadata.json' };
}

/**
 * @param {import('@modelcontextprotocol/client').Tool[]} tools
 * @returns {{ name: string, arguments: Record<string, unknown> }[]}
 */
function calls(tools) {
  switch (scenario) {
    case 'tools_call':
      return [{ name: 'add_numbers', arguments: { a: 5, b: 3 } }];
    case 'http-custom-headers':
      return context.toolCalls;
    case 'json-schema-ref-no-deref':
      return [];
    case 'json-schema-2020-12-preservation':
      return [{ name: 'json_schema_echo', arguments: { schema: tools.find(({ name }) => name === 'json_schema_2020_12_tool')?.inputSchema } }];
    default:
      return tools.map(({ name, inputSchema }) => ({ name, arguments: fill(inputSchema) }));
  }
}

const client = new Client(
  { name: 'driver', version: '1.0.0' },
  { capabilities: { elicitation: { form: { applyDefaults: true } } }, versionNegotiation: { mode: isModern ? 'auto' : 'legacy' } },
);
client.setRequestHandler('elicitation/create', ({ params }) => ({
  action: 'accept',
  content: isModern && params.mode !== 'url' ? fill(params.requestedSchema) : {},
}));

await connect(client, new URL(process.argv.at(-1) ?? ''), await provider());
const { tools } = await authorized(() => client.listTools());
await callEach(calls(tools), (call) => authorized(() => client.callTool(call)));
if (scenario === 'http-standard-headers') {
  for (const { uri } of (await client.listResources()).resources) await client.readResource({ uri });
  for (const { name } of (await client.listPrompts()).prompts) await client.getPrompt({ name });
}
await client.close();
