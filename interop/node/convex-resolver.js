// The `$ref` resolver of convex-mcp-gateway, behind the JSON Lines form of `mcpassay schema inline --lines`.
import { createInterface } from "node:readline";
import { resolveJsonSchemaBounded } from "../node_modules/convex-mcp-gateway/dist/shared.js";

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(resolveJsonSchemaBounded(JSON.parse(line))));
}
