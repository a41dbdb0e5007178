import type { Undo } from '../../host/api.ts'
import type { UnusedParts } from '../unused/api.ts'

/** @experimental A folder of Markdown commands, or one such file. */
export interface CommandPlace {
  /** Absolute. No file may lead out of it. */
  folder?: string
  /** Absolute. */
  file?: string
  /** Without the colon: `deploy` gives `/deploy:NAME`. */
  prefix: string
  /** What `${NAME}` stands for in these commands. */
  variables?: Record<string, string>
}

/** @experimental It may change in a later release. */
export interface MarkdownCommands {
  /** The source is asked whenever commands are listed, or one is looked for. */
  addSource(source: () => CommandPlace[] | Promise<CommandPlace[]>): Undo
  /** Reads the files afresh. `problems` are sentences about those that cannot be used. */
  inspect(): Promise<{ unused: UnusedParts[]; problems: string[]; files?: string[] }>
}

declare module '../../host/api.ts' {
  interface Services {
    /** @experimental */
    markdownCommands: MarkdownCommands
  }
}
