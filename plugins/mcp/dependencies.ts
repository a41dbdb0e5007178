import type { HostService, Services } from '../../host/api.ts'

export interface McpConfig {
  maxSchemaBytes: number
  waitSeconds: number
}

/** The services that this plugin stands on. A process that runs no agent has only the first few. */
export type Dependencies = Pick<Services, 'store' | 'trust' | 'secrets' | 'processes'> &
  Partial<
    Pick<
      Services,
      'packages' | 'providers' | 'sandbox' | 'permissions' | 'agent' | 'tools' | 'commands' | 'questions' | 'unused'
    >
  > & {
    host: HostService
    config: McpConfig
  }

export const USER_FILE = 'mcp.json'
/** The later one wins. */
export const PROJECT_FILES = ['.dscode/mcp.json', '.mcp.json']
