// Runs the resolver of convex-mcp-gateway on the workloads of our benchmark, and prints both times.
//
// usage: cargo bench -q --bench schema -- --json | node interop/node/inline-bench.js
import { text } from "node:stream/consumers";
import { resolveJsonSchemaBounded } from "../node_modules/convex-mcp-gateway/dist/shared.js";

/**
 * Microseconds for one call, in the best of many short batches. The earlier ones warm the compiler up.
 * @param {() => unknown} work
 */
function time(work) {
  let best = Infinity;
  const end = performance.now() + 1500;
  while (performance.now() < end) {
    const start = performance.now();
    let calls = 0;
    while (performance.now() - start < 2) {
      for (let call = 0; call < 4; call++) work();
      calls += 4;
    }
    best = Math.min(best, ((performance.now() - start) * 1000) / calls);
  }
  return best;
}

/**
 * @param {number} ours
 * @param {number} theirs
 */
const compare = (ours, theirs) => `${ours.toFixed(2)} vs ${theirs.toFixed(2)} µs, ${(theirs / ours).toFixed(1)}x`;

// All input is read first, so that the two sides never run at the same time.
const lines = (await text(process.stdin)).trim().split("\n");
console.log("| Workload | Value to value, ours vs theirs | Text to text, ours vs theirs |\n|---|---|---|");
for (const line of lines) {
  /** @type {{name: string, text: string, valueMicros: number, textMicros: number}} */
  const workload = JSON.parse(line);
  const schema = JSON.parse(workload.text);
  const value = time(() => resolveJsonSchemaBounded(schema));
  const whole = time(() => JSON.stringify(resolveJsonSchemaBounded(JSON.parse(workload.text))));
  console.log(`| ${workload.name} | ${compare(workload.valueMicros, value)} | ${compare(workload.textMicros, whole)} |`);
}
