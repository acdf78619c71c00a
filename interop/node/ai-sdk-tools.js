// The AI SDK hands out tools for a model to call. This stands in for the model.
import { callEach, fill } from './common.js';

/** @param {Record<string, { inputSchema: any, execute?: (input: any, options: any) => unknown }>} toolSet */
export function callToolSet(toolSet) {
  const tools = Object.entries(toolSet).map(([name, tool]) => ({ ...tool, name }));
  return callEach(tools, (tool) => tool.execute?.(fill(tool.inputSchema.jsonSchema), { toolCallId: tool.name, messages: [] }));
}
