import type { InboxMessage, OpenOptions } from '../agent/api.ts'
import type { SettingChanges } from '../sessions/api.ts'
import type { Submission } from './composer/composer.ts'
import type { TuiConfig } from './config.ts'
import type { Screen } from './screen.ts'
import type { TuiServices } from './services.ts'
import type { TerminalLink } from './terminal-link.ts'

/** What keys, commands and the first start may use of `RunningApp`. */
export interface App {
  readonly services: TuiServices
  readonly launch: TuiConfig['launch']
  readonly screen: Screen
  readonly link: TerminalLink
  readonly prepared: Set<string>
  carried: SettingChanges
  attempt(work: () => Promise<unknown>, onFailure?: () => void): void
  send(submission: Submission, mode: InboxMessage['mode']): Promise<void>
  /** Runs a slash command. */
  run(line: string): Promise<void>
  stop(): Promise<void>
  /** What the user wrote in this project's latest sessions, newest first. */
  earlierPrompts(reach: { sessions: number; promptsEach: number }): Promise<string[]>
  moveTo(options: OpenOptions & { cwd: string }): Promise<void>
  exit(): void
  abandon(): Promise<never>
}
