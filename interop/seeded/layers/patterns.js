// Faults in multi round-trip requests, subscriptions, progress, logging and cancellation.
import { META } from '../exchange.js';
import { event } from '../http.js';
import { complete, counter, declaring, notification, notified, on, precede, result } from './define.js';

/** @import { Change } from './define.js' */
/** @import { Exchange, Hooks, Json } from '../exchange.js' */

const mrtr = on('2026-07-28/basic/patterns/mrtr');
const elicitation = on('2026-07-28/client/elicitation');
const cancellation = on('2026-07-28/basic/patterns/cancellation');
const listen = on('2026-07-28/basic/patterns/subscriptions');
const progress = on('2026-07-28/basic/patterns/progress');
const oldProgress = on('2025-11-25/basic/utilities/progress');
const logging = on('2026-07-28/server/utilities/logging');
const oldLogging = on('2025-11-25/server/utilities/logging');
const [SUBSCRIPTION, LEVEL, CAPABILITIES] = ['subscriptionId', 'logLevel', 'clientCapabilities'].map((key) => META + key);
const ACKNOWLEDGED = 'subscriptions/acknowledged';

/** Edits a result that asks for input. @param {Change} change */
const asking = (change) => result('tools/call', (r, x) => r.resultType === 'input_required' && change(r, x));

/** Replaces an acknowledgment. @param {(ack: Json, x: Exchange) => Json[]} replace @returns {Hooks} */
const acknowledging = (replace) => ({ expand: (m, x) => (m.method === `notifications/${ACKNOWLEDGED}` ? replace(m, x) : [m]) });

/** @param {string} name @param {Exchange} x @param {Json} [params] */
const onSubscription = (name, x, params) => notification(name, { ...params, _meta: { [SUBSCRIPTION]: x.id } });

/** Lets `mend` repair a retry from the states given out so far. @param {(params: Json, minted: Map<string, Json>) => unknown} mend @returns {Hooks} */
function trusting(mend) {
  /** Each state, with the arguments that it was made for. @type {Map<string, Json>} */
  const minted = new Map();
  return {
    ...asking((r, x) => minted.set(r.requestState, x.params.arguments)),
    before: (x) => typeof x.params.requestState === 'string' && mend(x.body.params, minted),
  };
}

/** @param {Exchange} x */
const isRetry = (x) => x.method === 'tools/call' && x.params.requestState !== undefined;

/** @param {Exchange} x */
const hasCapabilities = (x) => x.meta[CAPABILITIES] instanceof Object;

const subscriptions = counter();
/** @type {Json} */
let rememberedElicitation;
/** @type {Json} */
let rememberedLevel;
/** @type {Json} */
let askedWith;
/** @type {Json} */
let firstSubscription;
/** @type {Json} */
let firstToken;
/** @type {Set<Exchange>} */
const listeners = new Set();

export default [
  mrtr.must('input-required-is-empty', 'greet', 'A request for input has neither requests nor state.', asking((r) => delete r.inputRequests && delete r.requestState)),
  mrtr.must('input-request-of-other-method', 'greet', 'An input request is a ping.', asking((r) => (r.inputRequests.alive = { method: 'ping' }))),
  mrtr.must('input-requests-is-array', 'greet', 'The input requests are a list, not a map.', asking((r) => (r.inputRequests = Object.values(r.inputRequests)))),
  mrtr.must('input-capability-assumed', 'greet-unable', 'A client without elicitation is asked to fill in a form.', { before: (x) => hasCapabilities(x) && (x.body.params._meta[CAPABILITIES].elicitation ??= {}) }),
  on('2026-07-28/basic/index').must('stdio-capability-remembered', 'greet-then-unable', 'Elicitation, once declared, is assumed for later requests.', {
    when: hasCapabilities,
    before: (x) => (rememberedElicitation = x.body.params._meta[CAPABILITIES].elicitation ??= rememberedElicitation),
  }),
  mrtr.must('input-required-on-completion', 'complete', 'A completion asks for input.', {
    edit: (m) => m.result?.completion && (m.result = { resultType: 'input_required', requestState: 'later', _meta: complete()._meta }),
  }),
  mrtr.must('state-tampering-accepted', 'retries', 'State that fails verification is accepted.', trusting((params, minted) => {
    if (!minted.has(params.requestState)) params.requestState = [...minted].findLast(([, given]) => given.occasion === params.arguments?.occasion)?.[0];
  })),
  mrtr.should('state-moves-to-other-arguments', 'retries', 'State is accepted on a call with other arguments.', trusting((params, minted) => (params.arguments = minted.get(params.requestState) ?? params.arguments))),
  mrtr.should('missing-answer-is-error', 'retries', 'A retry without its answer gets an error, not a new request.', { before: (x) => isRetry(x) && !x.params.inputResponses?.person && x.refuse(200, -32602) }),
  mrtr.should('extra-answer-is-error', 'retries', 'A retry with an unasked answer is refused.', { before: (x) => isRetry(x) && Object.keys(x.params.inputResponses ?? {}).length > 1 && x.refuse(200, -32602) }),
  elicitation.must('form-has-nested-object', 'greet', 'A form asks for a nested object.', asking((r) => (r.inputRequests.person.params.requestedSchema.properties.address = { type: 'object', properties: {} }))),
  on('2025-11-25/client/elicitation').must('elicitation-without-message', 'greet', 'A legacy elicitation has no message.', { edit: (m) => m.method === 'elicitation/create' && delete m.params.message }),
  on('2025-11-25/basic/lifecycle').must('stdio-elicits-unable-client', 'greet-unable', 'A legacy client without elicitation is sent a form.', {
    before: (x) => x.method === 'initialize' && x.params.capabilities instanceof Object && (x.body.params.capabilities.elicitation ??= {}),
  }),
  mrtr.must('state-signature-optional', 'unsigned-retry', 'State is accepted with its end cut off.', trusting((params, minted) => (params.requestState = [...minted.keys()].findLast((state) => state.startsWith(params.requestState)) ?? params.requestState))),
  on('2026-07-28/basic/index').should('stdio-state-bound-to-process', 'retry-elsewhere', 'State works only in the process that gave it out.', trusting((params, minted) => minted.has(params.requestState) || (params.requestState = 'foreign'))),
  mrtr.must('roots-asked-undeclared', 'greet', 'Beside the form, roots are asked of a client that has none.', asking((r, x) => x.meta[CAPABILITIES].roots ?? (r.inputRequests.folders = { method: 'roots/list' }))),
  elicitation.must('form-sent-to-url-client', 'greet-url-only', 'A client that has only URL mode is sent a form.', { before: (x) => x.meta[CAPABILITIES]?.elicitation?.url && (x.body.params._meta[CAPABILITIES].elicitation.form = {}) }),
  elicitation.must('form-asks-for-password', 'greet', 'A form asks for a password.', asking((r) => (r.inputRequests.person.params.requestedSchema.properties.password = { type: 'string', title: 'Your account password' }))),
  elicitation.must('decline-crashes', 'decline', 'A declined form gets a bare 500.', { before: (x) => x.params.inputResponses?.person?.action === 'decline' && x.answer(500) }),
  on('2025-11-25/basic/index').must('stdio-request-id-reused', 'greet-twice', 'Every request from the server has the same id.', {
    before: (x) => x.method === undefined && x.id === 'ask' && (x.body.id = askedWith),
    edit(m) {
      if (m.method === 'elicitation/create') [askedWith, m.id] = [m.id, 'ask'];
    },
  }),
  on('2025-03-26/basic/lifecycle').must('input-required-before-its-time', 'greet', 'In one legacy revision, a call gets a modern request for input.', {
    before: (x) => x.params.name === 'greet' && x.answer(200, { jsonrpc: '2.0', id: x.id, result: { resultType: 'input_required', requestState: 'later' } }),
  }),

  listen.must('listen-unacknowledged', 'listen', 'A subscription is never acknowledged.', acknowledging(() => [])),
  listen.must('listen-ack-without-id', 'listen', 'The acknowledgment has no subscription id.', notified(ACKNOWLEDGED, (p) => delete p._meta)),
  listen.must('stdio-listen-id-stringified', 'listen', 'An integer subscription id comes back as a string.', notified(ACKNOWLEDGED, (p, x) => (p._meta[SUBSCRIPTION] = String(x.id)))),
  listen.must('listen-id-invented', 'listen', 'The subscription id is of the server’s own making.', notified(ACKNOWLEDGED, (p) => (p._meta[SUBSCRIPTION] = `sub-${subscriptions()}`))),
  listen.must('listen-notifies-before-ack', 'listen', 'A change is announced before the acknowledgment.', acknowledging((ack, x) => (ack.params.notifications.toolsListChanged ? [onSubscription('tools/list_changed', x), ack] : [ack]))),
  listen.must('listen-sends-unrequested', 'listen', 'Prompt changes go to those who did not ask for them.', acknowledging((ack, x) => [ack, onSubscription('prompts/list_changed', x)])),
  listen.must('listen-change-without-id', 'listen', 'A change notification has no subscription id.', acknowledging((ack) => (ack.params.notifications.toolsListChanged ? [ack, notification('tools/list_changed')] : [ack]))),
  listen.should('listen-dropped-without-result', 'listen', 'The server ends a subscription with no closing result.', notified(ACKNOWLEDGED, (_, x) => (x.hangUp = true))),
  logging.must('log-on-subscription', 'listen', 'A log message is sent on a subscription.', acknowledging((ack, x) => [ack, onSubscription('message', x, { level: 'error', data: 'listening' })])),
  listen.must('listen-false-taken-as-true', 'listen-false', 'A type that the filter sets to false is sent.', acknowledging((ack, x) => (x.params.notifications.promptsListChanged === false ? [ack, onSubscription('prompts/list_changed', x)] : [ack]))),
  listen.must('listen-ack-exceeds-request', 'listen', 'The acknowledgment has a type that was not asked for.', notified(ACKNOWLEDGED, (p) => (p.notifications.resourcesListChanged = true))),
  listen.must('listen-updates-other-resource', 'listen-resource', 'A watcher of one resource is told about another.', watching(() => 'other://unwatched')),
  listen.must('listen-closing-result-without-id', 'listen', 'The result that closes a subscription has no subscription id.', closing(() => ({}))),
  listen.must('stdio-second-listen-has-first-id', 'listen-twice', 'A later subscription is acknowledged under the id of the first.', notified(ACKNOWLEDGED, (p) => (p._meta[SUBSCRIPTION] = firstSubscription ??= p._meta[SUBSCRIPTION]))),
  on('2026-07-28/basic/transports/stdio').must('stdio-listen-survives-cancel', 'listen-cancel', 'A cancelled subscription still gets a change, ahead of each later result.', survivesCancel()),
  on('2026-07-28/basic/transports/streamable-http').must('progress-copied-to-subscription', 'count-while-listening', 'The progress of a call also goes to open subscriptions.', {
    before: (x) => x.method === 'subscriptions/listen' && listeners.add(x),
    ...notified('progress', (p) => listeners.forEach((listener) => listener.write(event(onSubscription('progress', listener, p))))),
  }),

  progress.must('progress-stalls-at-end', 'count', 'The last progress value repeats the one before.', notified('progress', (p) => p.progress === p.total && p.progress--)),
  oldProgress.must('progress-counts-down', 'count', 'Progress decreases.', notified('progress', (p) => (p.progress = p.total - p.progress))),
  progress.must('progress-token-stringified', 'count', 'An integer progress token comes back as a string.', notified('progress', (p) => (p.progressToken = String(p.progressToken)))),
  oldProgress.must('progress-unasked', 'picture', 'Progress is sent for a call that had no token.', { when: (x) => x.meta.progressToken === undefined, ...precede('tools/call', () => notification('progress', { progressToken: 'auto', progress: 1 })) }),
  progress.must('stdio-progress-after-result', 'count', 'One more progress notification follows the result.', {
    expand: (m, x) => (m.result?.content && x.meta.progressToken !== undefined ? [m, notification('progress', { progressToken: x.meta.progressToken, progress: 99 })] : [m]),
  }),
  oldProgress.must('progress-total-null', 'count', 'The total is null.', notified('progress', (p) => (p.total = null))),
  progress.must('stdio-progress-token-sticks', 'count-twice', 'Later calls report under the first token that the process saw.', notified('progress', (p) => (p.progressToken = firstToken ??= p.progressToken))),

  logging.must('log-unasked', 'count-quietly', 'A request with no log level gets log messages.', { before: (x) => hasCapabilities(x) && (x.body.params._meta[LEVEL] ??= 'info') }),
  logging.must('stdio-log-level-sticks', 'count-quietly', 'The log level of one request carries over to later ones.', {
    when: (x) => hasCapabilities(x) && x.method === 'tools/call' && [undefined, 'debug', 'info'].includes(x.meta[LEVEL]),
    before: (x) => (rememberedLevel = x.body.params._meta[LEVEL] ??= rememberedLevel),
  }),
  logging.must('log-below-level', 'count-quietly', 'Messages below the requested level are sent.', { before: (x) => /^(info|notice|warning|error|critical|alert|emergency)$/.test(x.meta[LEVEL]) && (x.body.params._meta[LEVEL] = 'debug') }),
  logging.should('log-level-unchecked', 'bad-level', 'An unknown log level is not refused.', { before: (x) => x.meta[LEVEL] && !/^(debug|info|notice|warning|error|critical|alert|emergency)$/.test(x.meta[LEVEL]) && delete x.body.params._meta[LEVEL] }),
  logging.must('logging-undeclared', 'discover', 'Log messages are sent without the capability.', result('server/discover', (r) => delete r.capabilities.logging)),
  oldLogging.must('log-level-invented', 'count', 'A message has the level "fatal".', notified('message', (p) => p.level === 'error' && (p.level = 'fatal'))),
  oldLogging.must('log-without-data', 'count', 'Log messages have no data.', notified('message', (p) => delete p.data)),
  oldLogging.should('set-level-accepts-anything', 'bad-level', 'Setting an unknown level succeeds.', { edit: (m, x) => m.error && x.status === 200 && x.method === 'logging/setLevel' && delete m.error && (m.result = {}) }),
  logging.must('log-levels-compared-as-text', 'count-errors', 'Levels are compared by the alphabet, so info passes for error.', {
    before: (x) => x.meta[LEVEL] === 'error' && (x.body.params._meta[LEVEL] = 'info'),
  }),

  on('2026-07-28/basic/transports/stdio').must('stdio-cancel-ignored', 'cancel', 'A cancelled call goes on reporting progress and is answered.', { before: (x) => x.method === 'notifications/cancelled' && x.answer(202) }),
  on('2025-11-25/basic/utilities/cancellation').should('stdio-cancel-answered', 'cancel', 'A call that was cancelled and stopped still gets an error response.', answersCancelled()),
  cancellation.must('server-cancels-a-call', 'echo', 'The server sends a cancellation for a tool call.', precede('tools/call', (x) => notification('cancelled', { requestId: x.id }))),
  cancellation.should('stdio-cancel-hits-another-call', 'cancel-unknown', 'Cancelling an unknown id stops the latest call.', cancelsLatest()),
  cancellation.should('stdio-malformed-cancel-is-fatal', 'bad-cancel', 'A cancellation with no usable request id ends the process.', {
    before: (x) => x.method === 'notifications/cancelled' && !['string', 'number'].includes(typeof x.params.requestId) && process.exit(1),
  }),
];

/** @returns {Hooks} */
function answersCancelled() {
  const running = new Set();
  return {
    before(x) {
      if (x.method === 'tools/call') running.add(x.id);
      if (x.method !== 'notifications/cancelled' || !running.delete(x.params.requestId)) return;
      x.write(`${JSON.stringify({ jsonrpc: '2.0', id: x.params.requestId, error: { code: 0, message: 'Cancelled.' } })}\n`);
    },
    edit: (m) => m.method ?? running.delete(m.id),
  };
}

/** Takes resource subscriptions, and reports one update at once. @param {(watched: string) => string} updated @returns {Hooks} */
export function watching(updated) {
  return {
    ...declaring((capabilities) => (capabilities.resources.subscribe = true)),
    ...acknowledging((ack, x) => {
      const { resourceSubscriptions } = x.params.notifications;
      if (!resourceSubscriptions?.length) return [ack];
      Object.assign(ack.params.notifications, { resourceSubscriptions });
      return [ack, onSubscription('resources/updated', x, { uri: updated(resourceSubscriptions[0]) })];
    }),
  };
}

/** Ends each subscription at once, with a cancellation and a result. @param {(x: Exchange) => Json} meta @returns {Hooks} */
export function closing(meta) {
  return acknowledging((ack, x) => {
    x.hangUp = true;
    const closed = { resultType: 'complete', _meta: { ...complete()._meta, ...meta(x) } };
    return [ack, onSubscription('cancelled', x, { requestId: x.id }), { jsonrpc: '2.0', id: x.id, result: closed }];
  });
}

/** @returns {Hooks} */
function survivesCancel() {
  /** @type {Map<Json, Exchange>} */
  const open = new Map();
  /** @type {Exchange[]} */
  const cancelled = [];
  return {
    before(x) {
      if (x.method === 'subscriptions/listen' && x.params.notifications?.toolsListChanged) open.set(x.id, x);
      const ended = x.method === 'notifications/cancelled' && open.get(x.params.requestId);
      if (ended) cancelled.push(ended);
    },
    expand: (m) => (m.result ? [...cancelled.map((x) => onSubscription('tools/list_changed', x)), m] : [m]),
  };
}

/** @returns {Hooks} */
function cancelsLatest() {
  /** @type {Exchange[]} */
  const requests = [];
  return {
    before(x) {
      if (x.id !== undefined) requests.push(x);
      if (x.method !== 'notifications/cancelled' || requests.some(({ id }) => id === x.params.requestId) || !x.body.params) return;
      x.body.params.requestId = requests.findLast(({ method }) => method === 'tools/call')?.id ?? x.params.requestId;
    },
  };
}
