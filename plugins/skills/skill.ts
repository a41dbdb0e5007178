import type { Hides } from '../../lib/prompt-file.ts'
import type { Contribution } from '../packages/api.ts'
import type { SkillInfo } from './api.ts'
import type { SkillFile } from './skill-file.ts'

export interface Skill extends SkillInfo, SkillFile {
  realFolder: string
  /** Of a plugin's skill that uses files elsewhere in its plugin. */
  pluginFiles?: Pick<Contribution, 'root' | 'data'>
}

export interface View {
  workspace: string
  hides?: Hides
}
