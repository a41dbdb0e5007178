/** What follows the `@` of `@server:uri`, which names a resource of an MCP server. Every URI has a scheme. */
export const RESOURCE_NAME = /^([^:]+):([a-z][a-z\d+.-]*:.+)$/i
