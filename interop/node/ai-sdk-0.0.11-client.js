// The smallest HTTP client on @ai-sdk/mcp 0.0.11.
import { experimental_createMCPClient } from 'ai-sdk-mcp-0.0.11';
import { callToolSet } from './ai-sdk-tools.js';
import { target } from './common.js';

const client = await experimental_createMCPClient({ transport: { type: 'http', url: String(target()) } });
await callToolSet(await client.tools());
await client.close();
