// The SDK gives each list whole, so the plain server cuts it into pages here.

/** @import { Json } from './exchange.js' */

const PAGE_SIZE = 3;

/** @type {Map<string, string>} */
export const LISTS = new Map([
  ['tools/list', 'tools'],
  ['prompts/list', 'prompts'],
  ['resources/list', 'resources'],
  ['resources/templates/list', 'resourceTemplates'],
]);

/** @param {string} key @param {number} offset */
export const cursorAt = (key, offset) => Buffer.from(`${key}:${offset}`).toString('base64url');

/** @param {Json} response @param {Json} request @returns {Json} */
export function paged(response, request) {
  const key = LISTS.get(request?.method);
  if (key === undefined || !response.result?.[key]) return response;
  /** @type {Json[]} */
  const all = response.result[key];
  const cursor = request.params?.cursor;
  const start = cursor === undefined ? 0 : all.findIndex((_, offset) => cursorAt(key, offset) === cursor);
  if (start < 0) return { jsonrpc: '2.0', id: response.id, error: { code: -32602, message: 'Invalid cursor.' } };
  const end = start + PAGE_SIZE;
  const next = end < all.length && { nextCursor: cursorAt(key, end) };
  return { ...response, result: { ...response.result, [key]: all.slice(start, end), ...next } };
}
