import type { HostService } from '../../host/api.ts'
import type { Permissions } from '../permissions/api.ts'
import type { Tools } from '../tools/api.ts'
import type { TextReview, Trust } from '../trust/api.ts'
import type { Unused } from '../unused/api.ts'
import type { MarkdownCommands } from './api.ts'

export const ACTOR = 'plugin:markdown-commands'

export interface Dependencies {
  host: HostService
  trust: Trust
  tools: Tools | undefined
  permissions: Permissions | undefined
  textReview: TextReview | undefined
  unused: Unused | undefined
  sources: Set<Parameters<MarkdownCommands['addSource']>[0]>
  /** The real folders of commands, whose scripts and other files may be read. */
  opened: Set<string>
}
