import type {} from '../sessions/api.ts'

declare module '../sessions/api.ts' {
  interface SessionSettings {
    /** More servers, such as an editor's, in the form of mcp.json. They may hold secrets, so only ever an override. */
    mcpServers?: Record<string, Record<string, unknown>>
  }
}
