const npx = (...words: string[]): string[] => ['npx', '-y', ...words]

export const TEMPLATES = [
  { id: 'context7', description: 'Current documentation of libraries', command: npx('@upstash/context7-mcp@4.7.1') },
  {
    id: 'everything',
    description: "The protocol's own test server",
    command: npx('@modelcontextprotocol/server-everything@2026.8.31'),
  },
  {
    id: 'filesystem',
    description: 'Files of the workspace',
    // biome-ignore lint/suspicious/noTemplateCurlyInString: a variable of mcp.json
    command: npx('@modelcontextprotocol/server-filesystem@2026.8.31', '${workspaceFolder}'),
  },
  { id: 'memory', description: 'A knowledge graph', command: npx('@modelcontextprotocol/server-memory@2026.8.31') },
  { id: 'playwright', description: 'A web browser', command: npx('@playwright/mcp@0.0.86') },
]
