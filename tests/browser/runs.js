// Made-up runs for the page to show, grown from the sample that the Rust tests use.
import { readFileSync } from 'node:fs';

/** @typedef {{ id: string, revision: string, status: string, target: string, [member: string]: unknown }} Result */
/** @typedef {{ targets: { name: string, [member: string]: unknown }[], results: Result[], [member: string]: unknown }} Report */

/** @param {string} name */
const fixture = (name) => JSON.parse(readFileSync(new URL(`../reports/${name}`, import.meta.url), 'utf8'));

const REVISIONS = ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25', '2026-07-28'];
const TOPICS = ['caching', 'completion', 'era', 'headers', 'http', 'icons', 'jsonrpc', 'pagination', 'resources', 'tools'];

/** @type {string} */
export const payload = fixture('hostile.json');

/** @returns {Report} */
export const bad = () => fixture('weather.json');

/**
 * A run with `checks` checks on each of five revisions, of which every `failEvery`th fails.
 * @param {{ checks: number, failEvery?: number, name?: string }} options
 * @returns {Report}
 */
export function generated({ checks, failEvery = Infinity, name = 'http://127.0.0.1:3000/mcp' }) {
  const sample = bad();
  const failures = sample.results.filter((result) => result.status === 'fail');
  const passed = sample.results.filter((result) => result.id === 'jsonrpc/string-id')[0];
  const results = Array.from({ length: checks }, (_, index) => {
    const like = (index + 1) % failEvery === 0 ? failures[index % failures.length] : passed;
    const id = `${TOPICS[index % TOPICS.length]}/check-${index}`;
    return REVISIONS.map((revision) => ({ ...like, id, revision, target: name }));
  });
  return { ...sample, targets: [{ ...sample.targets[0], name, revisions: REVISIONS }], results: results.flat() };
}

/** @returns {Report} */
export function hostile() {
  const report = bad();
  report.targets = [{ name: payload, implementation: payload, notes: [payload], revisions: REVISIONS }];
  report.results = report.results.map((result) => ({
    ...result,
    ...Object.fromEntries(['target', 'message', 'title', 'fix', 'reproduce'].map((member) => [member, payload])),
    id: payload + result.id,
    exchange: { request: payload, response: payload },
    requirements: [{ id: payload, text: payload, url: 'javascript:alert(1)' }],
  }));
  return report;
}
