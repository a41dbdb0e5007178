export interface PackageInfo {
  /** Also the id of its row, if it is a code plugin. */
  id: string
  kind: 'dscode' | 'agent-plugin' | 'claude'
  /** As the user gave it. */
  source: string
  /** The file or folder where it lies. */
  path: string
  version?: string
  description?: string
  /** `changed`: off until the user confirms its new files. */
  state: 'enabled' | 'disabled' | 'changed' | 'broken'
  problem?: string
}

/** What an enabled Agent Plugins or Claude Code package brings. */
export interface Contribution {
  id: string
  /** Each holds one SKILL.md. */
  skillFolders: string[]
  /** Entries in the form of mcp.json's `mcpServers`, with the package's own placeholders already filled in. */
  mcpServers: Record<string, Record<string, unknown>>
}

/** The plugins that the user has added. Nothing here runs their code. */
export interface Packages {
  list(): Promise<PackageInfo[]>
  add(options: { source: string; dev?: boolean }): Promise<PackageInfo>
  update(options: { id: string }): Promise<PackageInfo>
  setEnabled(options: { id: string; enabled: boolean }): Promise<PackageInfo>
  remove(options: { id: string }): Promise<void>
  contributions(): Promise<Contribution[]>
}

declare module '../../host/api.ts' {
  interface Services {
    packages: Packages
  }
}
