// Picks layers by name and works through them a few at a time.
import { LAYERS } from './layers/index.js';

/** The layers that match any glob, or all if there is none. @param {string[]} globs */
export function select(globs) {
  const patterns = globs.map((glob) => new RegExp(`^${glob.replace(/[^\w*-]/g, '\\$&').replaceAll('*', '.*')}$`));
  const unmatched = globs.find((_, index) => !LAYERS.some(({ name }) => patterns[index].test(name)));
  if (unmatched !== undefined) {
    console.error(`No layer matches ${unmatched}.`);
    process.exit(2);
  }
  return LAYERS.filter(({ name }) => globs.length === 0 || patterns.some((pattern) => pattern.test(name)));
}

/**
 * @template Item, Outcome
 * @param {Item[]} items
 * @param {number} jobs
 * @param {(item: Item) => Promise<Outcome>} work
 */
export async function mapBounded(items, jobs, work) {
  /** @type {Outcome[]} */
  const outcomes = [];
  const queue = items.entries();
  const worker = async () => {
    for (const [index, item] of queue) outcomes[index] = await work(item);
  };
  await Promise.all(Array.from({ length: jobs }, worker));
  return outcomes;
}
