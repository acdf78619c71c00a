// The plain Streamable HTTP endpoint: the SDK's handler for the modern era, and resumable sessions for the legacy one.
import { randomUUID } from 'node:crypto';
import {
  WebStandardStreamableHTTPServerTransport,
  createMcpHandler,
  isLegacyRequest,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  hostHeaderValidationResponse,
  originValidationResponse,
} from '@modelcontextprotocol/server';
import { failure } from './exchange.js';

/** @import { EventStore, JSONRPCMessage, McpServer } from '@modelcontextprotocol/server' */

/** @returns {EventStore} */
function eventStore() {
  /** @type {{ id: string, stream: string, message: JSONRPCMessage }[]} */
  const events = [];
  return {
    async storeEvent(stream, message) {
      const id = `${stream}.${events.length}`;
      events.push({ id, stream, message });
      return id;
    },
    getStreamIdForEventId: async (id) => events.find((event) => event.id === id)?.stream,
    async replayEventsAfter(id, { send }) {
      const [last, ...later] = events.slice(events.findIndex((event) => event.id === id));
      for (const event of later.filter(({ stream }) => stream === last.stream)) await send(event.id, event.message);
      return last.stream;
    },
  };
}

/** @param {() => McpServer} factory */
export function endpoint(factory) {
  const handler = createMcpHandler(factory);
  /** @type {Map<string, WebStandardStreamableHTTPServerTransport>} */
  const sessions = new Map();

  /** @param {Request} request */
  async function inSession(request) {
    const id = request.headers.get('mcp-session-id');
    if (id !== null) {
      return sessions.get(id)?.handleRequest(request) ?? Response.json(failure(undefined, -32001, 'No such session.'), { status: 404 });
    }
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      eventStore: eventStore(),
      onsessioninitialized: (session) => void sessions.set(session, transport),
      onsessionclosed: (session) => void sessions.delete(session),
    });
    await factory().connect(transport);
    return transport.handleRequest(request);
  }

  /** @param {Request} request @param {boolean} stateless */
  return async (request, stateless) =>
    hostHeaderValidationResponse(request, localhostAllowedHostnames()) ??
    originValidationResponse(request, localhostAllowedOrigins()) ??
    (!stateless && (await isLegacyRequest(request)) ? inSession(request) : handler.fetch(request));
}
