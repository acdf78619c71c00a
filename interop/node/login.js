// Logs in to the reference gateway and steps up to its extra scope, on @modelcontextprotocol/client.
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from '@modelcontextprotocol/client';

const [url = '', tool = ''] = process.argv.slice(2);
const redirectUrl = 'http://127.0.0.1:1/callback';
/** @type {Record<string, any>} */
const saved = {};

/** @type {import('@modelcontextprotocol/client').OAuthClientProvider} */
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: 'caller', redirect_uris: [redirectUrl], grant_types: ['authorization_code', 'refresh_token'] },
  clientInformation: () => saved.client,
  saveClientInformation: (client) => void (saved.client = client),
  tokens: () => saved.tokens,
  saveTokens: (tokens) => void (saved.tokens = tokens),
  codeVerifier: () => saved.verifier,
  saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
  discoveryState: () => saved.discovery,
  saveDiscoveryState: (discovery) => void (saved.discovery = discovery),
  // The server approves without a page, so its redirect is read and never followed.
  async redirectToAuthorization(request) {
    const { headers } = await fetch(request, { redirect: 'manual' });
    saved.callback = new URL(headers.get('location') ?? '').searchParams;
  },
};

/**
 * Connects and calls the tool. The SDK throws each time that it sends the user to log in.
 * @param {number} loginsLeft
 * @returns {Promise<import('@modelcontextprotocol/client').CallToolResult>}
 */
async function call(loginsLeft) {
  const transport = new StreamableHTTPClientTransport(new URL(url), { authProvider });
  const client = new Client({ name: 'caller', version: '1.0.0' }, { versionNegotiation: { mode: 'auto' } });
  try {
    await client.connect(transport);
    await client.listTools();
    return await client.callTool({ name: tool, arguments: {} });
  } catch (error) {
    if (!(error instanceof UnauthorizedError) || loginsLeft === 0) throw error;
    await transport.finishAuth(saved.callback);
    return await call(loginsLeft - 1);
  } finally {
    await client.close();
  }
}

const { content, isError } = await call(2);
console.log(JSON.stringify(content));
process.exitCode = isError ? 1 : 0;
