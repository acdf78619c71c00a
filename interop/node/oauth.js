// A user and a token store for the SDKs' OAuth. Nothing here touches an SDK.
import { randomUUID } from 'node:crypto';

const REDIRECT_URL = 'http://127.0.0.1:1/callback';
const MAX_LOGINS = 3;

/** @type {Record<string, any>} */
const saved = {};

/** Each SDK takes the members that it knows. */
export const authProvider = {
  redirectUrl: REDIRECT_URL,
  clientMetadata: { client_name: 'caller', redirect_uris: [REDIRECT_URL], grant_types: ['authorization_code', 'refresh_token'] },
  clientInformation: () => saved.client,
  saveClientInformation: (/** @type {unknown} */ client) => void (saved.client = client),
  tokens: () => saved.tokens,
  saveTokens: (/** @type {unknown} */ tokens) => void (saved.tokens = tokens),
  codeVerifier: () => saved.verifier,
  saveCodeVerifier: (/** @type {string} */ verifier) => void (saved.verifier = verifier),
  discoveryState: () => saved.discovery,
  saveDiscoveryState: (/** @type {unknown} */ discovery) => void (saved.discovery = discovery),
  state: () => (saved.state = randomUUID()),
  // The server approves without a page, so its redirect is read and never followed.
  async redirectToAuthorization(/** @type {URL} */ request) {
    const { headers } = await fetch(request, { redirect: 'manual' });
    saved.callback = new URL(headers.get('location') ?? '').searchParams;
  },
};

/**
 * The SDKs throw each time that they send the user to log in. Then the login is finished, and `action` tried again.
 * @template T
 * @param {() => Promise<T> | T} action
 * @param {(callback: URLSearchParams) => Promise<unknown>} finish
 * @returns {Promise<T>}
 */
export async function loggingIn(action, finish) {
  for (let logins = 0; ; logins++) {
    try {
      return await action();
    } catch (error) {
      const { callback } = saved;
      delete saved.callback;
      if (!callback || logins === MAX_LOGINS) throw error;
      if (callback.get('state') !== saved.state) throw new Error('the authorization response is not ours', { cause: error });
      await finish(callback);
    }
  }
}
