import type { Undo } from '../../host/api.ts'
import type { View } from '../../lib/view.ts'

/** @experimental */
export interface SubcommandResult {
  text?: string
  view?: View
  /** What `--json` prints. By default, the text and the view. */
  json?: unknown
  /** 0 unless given. */
  exitCode?: number
}

/** @experimental `dscode NAME`, which is also `/NAME` in a session. The plugin's package.json must declare the name. */
export interface Subcommand {
  name: string
  /** `args` are the words after the name. A string is shown to the user. */
  run(context: { args: string[]; signal: AbortSignal }): string | SubcommandResult | Promise<string | SubcommandResult>
}

/** @experimental It may change in a later release. */
export interface Subcommands {
  add(subcommand: Subcommand): Undo
  /** Undefined if there is none of that name. */
  run(options: { name: string; args: string[]; signal: AbortSignal }): Promise<SubcommandResult | undefined>
}

declare module '../../host/api.ts' {
  interface Services {
    /** @experimental */
    subcommands: Subcommands
  }
}
