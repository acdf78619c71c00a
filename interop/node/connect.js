// Connecting over HTTP on @modelcontextprotocol/client, with a login whenever the server asks for one.
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { authProvider, loggingIn } from './oauth.js';

/** @type {StreamableHTTPClientTransport} */
let transport;

/**
 * @template T
 * @param {() => Promise<T>} action
 */
export function authorized(action) {
  return loggingIn(action, (callback) => transport.finishAuth(callback));
}

/**
 * @param {import('@modelcontextprotocol/client').Client} client
 * @param {URL} url
 * @param {import('@modelcontextprotocol/client').OAuthClientProvider} provider
 */
export function connect(client, url, provider = authProvider) {
  return authorized(() => client.connect((transport = new StreamableHTTPClientTransport(url, { authProvider: provider }))));
}
