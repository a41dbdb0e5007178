import type {} from '../../host/api.ts'

/** @experimental What dscode makes of one of Claude Code's settings files, apart from its hooks. */
export interface SettingsReport {
  /** Absolute. */
  file: string
  /** The keys and rules that it has no use for. */
  unused: string[]
  /** Those that hold only where somebody can answer. */
  unusedInExec: string[]
  /** What the file means to forbid, or to ask about, and dscode cannot. Each is a sentence. */
  warnings: string[]
}

/** @experimental It may change in a later release. */
export interface ClaudeSettings {
  /** Reads the files of the Host's workspace afresh. */
  inspect(): Promise<SettingsReport[]>
}

declare module '../../host/api.ts' {
  interface Services {
    /** @experimental */
    claudeSettings: ClaudeSettings
  }
}
