// Servers of one era or one revision: sound ones, and faults that only such a server can have.
import { META, MODERN, failure } from '../exchange.js';
import { LAST_LEGACY, edits, error, isForeign, on, result } from './define.js';
import { SESSION } from './transports.js';

/** @import { Exchange, Hooks } from '../exchange.js' */

const versions = on('2026-07-28/basic/versioning');
const http = on('2026-07-28/basic/transports/streamable-http');
const lifecycle = on('2025-11-25/basic/lifecycle');
const VERSION = 'mcp-protocol-version';
const bothEras = /** @type {const} */ (true);

/** Turns away all that is not modern. @param {Exchange} x @param {string} [message] */
function refuseLegacy(x, message = `Only ${MODERN} is supported.`) {
  if (isForeign(x)) return;
  if (x.verb !== 'POST') return x.answer(405, undefined, { allow: 'POST' });
  if (x.modern || x.id === undefined) return;
  const lacksHeader = x.headers.has('host') && !x.headers.has('mcp-method');
  x.answer(400, failure(x.id, lacksHeader ? -32020 : -32602, message));
}

/** A modern-only server that then does one more thing. @param {(x: Exchange) => unknown} [then] @param {Hooks} [hooks] */
const modernOnly = (then, hooks) => ({
  bothEras,
  /** @param {Exchange} x */
  before(x) {
    refuseLegacy(x);
    then?.(x);
  },
  ...hooks,
});

/** Speaks one legacy revision, beside the modern one. @param {string} revision @returns {Hooks} */
const onlyLegacy = (revision) => ({
  before(x) {
    if (x.method === 'initialize' && typeof x.params.protocolVersion === 'string') x.body.params.protocolVersion = revision;
    else if (!isForeign(x) && (x.headers.get(VERSION) ?? revision) !== revision) x.refuse(400, -32600);
  },
});

let isInitialized = false;

export default [
  versions.should('modern-only-names-no-version', 'legacy-hello', 'A modern-only server refuses initialize without naming its versions.', modernOnly((x) => refuseLegacy(x, 'Bad request.'))),
  http.should('modern-only-delete-is-404', 'delete', 'A modern-only server answers DELETE with 404.', modernOnly((x) => x.verb === 'DELETE' && x.reply && x.answer(404))),
  http.should('modern-only-echoes-session', 'stray-session', 'A modern-only server echoes a session id.', modernOnly(undefined, { head: (x) => x.headers.has(SESSION) && x.replyHeaders.set(SESSION, x.headers.get(SESSION) ?? '') })),
  http.must('modern-only-version-header-optional', 'no-version-header', 'A modern-only server serves a request without the version header.', modernOnly((x) => x.meta[`${META}protocolVersion`] === MODERN && !x.headers.has(VERSION) && x.headers.set(VERSION, MODERN))),

  versions.legal('modern-only', 'legacy-hello', 'Only the modern era is served.', modernOnly()),
  versions.legal('stdio-modern-only', 'legacy-hello', 'Only the modern era is served.', modernOnly()),
  versions.legal('legacy-only', 'discover', 'A modern request gets a bare 400.', { before: (x) => isForeign(x) || x.answer(400) }),
  versions.legal('stdio-silent-before-initialize', 'discover', 'A legacy-only server answers nothing but pings until it is initialized.', {
    bothEras,
    before(x) {
      isInitialized ||= x.method === 'initialize';
      if (!isInitialized && (x.modern || x.method !== 'ping')) x.answer(202);
    },
  }),
  versions.legal('legacy-versions-listed', 'discover', 'The supported versions include a legacy one, first.', edits(
    result('server/discover', (r) => r.supportedVersions.unshift(LAST_LEGACY)),
    error(-32022, (m) => m.error.data.requested === LAST_LEGACY || (m.error.data.supported = [LAST_LEGACY, MODERN])),
  )),
  lifecycle.legal('one-legacy-revision', 'initialize', 'Every handshake is countered with 2025-06-18.', onlyLegacy('2025-06-18')),
];
