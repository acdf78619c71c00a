// The AI SDK hands out tools for a model to call. This stands in for the model.
import { callEach, fill } from './common.js';

/**
 * @param {Record<string, { inputSchema: any, execute?: (input: any, options: any) => unknown }>} toolSet
 * @param {(call: () => unknown) => unknown} around
 */
export function callToolSet(toolSet, around = (call) => call()) {
  const tools = Object.entries(toolSet).map(([name, tool]) => ({ ...tool, name }));
  return callEach(tools, (tool) => around(() => tool.execute?.(fill(tool.inputSchema.jsonSchema), { toolCallId: tool.name, messages: [] })));
}
