import { basename, join } from 'node:path'
import { entryAt } from '../../lib/entries.ts'
import { DscodeError } from '../../lib/errors.ts'
import { stampOf } from '../../lib/file-times.ts'
import { FrontMatter } from '../../lib/front-matter.ts'
import { ON_DISK, type PromptFiles } from '../../lib/prompt-file.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { SkillInfo } from './api.ts'

const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]*$/u
/** Tried first, since Unicode classes are slow to compile and every start reads the user's skills. */
const PLAIN_NAME = /^[a-z\d][a-z\d-]*$/
/** Those that dscode acts on, and those that only describe the skill. */
const KNOWN_FIELDS = [
  'name',
  'description',
  'when_to_use',
  'argument-hint',
  'disable-model-invocation',
  'user-invocable',
  'license',
  'compatibility',
  'metadata',
  'version',
  'author',
]
const MAX_NAME = 64
const MAX_DESCRIPTION = 1024
const MAX_BODY_KILOBYTES = 128

export interface SkillFile
  extends Pick<SkillInfo, 'name' | 'description' | 'warnings' | 'forModel' | 'forUser' | 'unused'> {
  body: string
  takesArguments?: boolean
}

interface Place {
  file: string
  folder: string
}

/** Every turn looks at the skills, and reads only those that have changed. */
const lastRead = new Map<string, { stamp: string; skill: SkillFile }>()

/** The folder's SKILL.md, in whatever case it was saved. */
export function skillFileIn(folder: string, disk: PromptFiles = ON_DISK): string | undefined {
  const usual = join(folder, 'SKILL.md')
  if (disk.isPresent(usual)) return usual
  const name = disk.entriesOf(folder).find(entry => entry.toLowerCase() === 'skill.md')
  return name && join(folder, name)
}

/** The name to go by when the file gives none that can follow a `$`. */
export function nameOfFolder(folder: string): string {
  if (PLAIN_NAME.test(basename(folder))) return basename(folder)
  const words = basename(folder)
    .normalize()
    .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]*/gu)
  return words?.join('-') ?? 'skill'
}

export async function readSkill(place: Place, disk: PromptFiles = ON_DISK): Promise<SkillFile> {
  // While changes wait for review, the text in force may not be the one on disk.
  const entry = disk === ON_DISK ? entryAt(place.file) : undefined
  const stamp = entry?.isFile() ? stampOf(entry) : undefined
  const known = lastRead.get(place.file)
  const skill = stamp && known?.stamp === stamp ? known.skill : await parseSkill(place, disk)
  if (stamp) lastRead.set(place.file, { stamp, skill })
  return skill.forModel && forbidsImplicitUse(place.folder, disk) ? { ...skill, forModel: false } : skill
}

async function parseSkill({ file, folder }: Place, disk: PromptFiles): Promise<SkillFile> {
  const matter = await FrontMatter.read({ text: disk.read(file), file })
  const { body } = matter
  const given = matter.text('name')
  const summary = matter.text('description') || (body.match(/[^\s#].*/)?.[0] ?? '')
  if (!summary) throw invalid(`${file} is empty.`, 'Give it a description and instructions.')
  if (Buffer.byteLength(body) > MAX_BODY_KILOBYTES * 1024) {
    throw invalid(`${file} is over ${MAX_BODY_KILOBYTES} KB.`, 'Move the details into other files of its folder.')
  }
  const description = `${summary} ${matter.text('when_to_use')}`.trim()
  const name =
    (PLAIN_NAME.test(given) || NAME.test(given)) && given.length <= 2 * MAX_NAME ? given : nameOfFolder(folder)
  const warnings = [
    given && given !== name && `"${oneLine(given, 80)}" is not one short word, so the skill goes by its folder's name.`,
    name !== nameOfFolder(folder) && `Its name differs from its folder's, ${basename(folder)}.`,
    name.length > MAX_NAME && `Its name is over ${MAX_NAME} characters.`,
    description.length > MAX_DESCRIPTION && `Its description is cut to ${MAX_DESCRIPTION} characters.`,
  ]
  const unused = [
    ...matter.keysBesides(KNOWN_FIELDS),
    ...(/(^|\s)!`|^```!/m.test(body) ? ['inline shell commands'] : []),
  ]
  return {
    ...(unused.length > 0 && { unused }),
    name,
    description: oneLine(description, MAX_DESCRIPTION),
    body,
    takesArguments: Boolean(matter.text('argument-hint') || matter.text('arguments')) || body.includes('$ARGUMENTS'),
    warnings: warnings.filter((warning): warning is string => Boolean(warning)),
    forModel: !matter.flag('disable-model-invocation'),
    forUser: matter.flag('user-invocable') ?? true,
  }
}

/** Skills written for Codex say it in a file of their own. */
function forbidsImplicitUse(folder: string, disk: PromptFiles): boolean {
  const file = join(folder, 'agents/openai.yaml')
  return disk.isPresent(file) && /^[^#\n]*allow_implicit_invocation: *false/im.test(disk.read(file))
}

function invalid(message: string, hint: string): DscodeError {
  return new DscodeError('SKILL_INVALID', { message, hint })
}
