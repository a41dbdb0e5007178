import { oneLine } from '../../lib/terminal-text.ts'
import { splitWords } from '../../lib/words.ts'
import type { Skill } from './skill.ts'

const CATALOGUE_BYTES = 8000
const MAX_ARGUMENTS = 2000
const PLACEHOLDER =
  /\$\{CLAUDE_(SKILL_DIR|PROJECT_DIR|PLUGIN_ROOT|PLUGIN_DATA)\}|\$ARGUMENTS(?:\[(\d+)\])?|\$(\d)(?![.,]\d|\w)/g
const SHORTER_DESCRIPTIONS = [1024, 400, 200, 100, 50, 0]

/** What the model is told of its skills. With many, descriptions give way first, and then the last names. */
export function catalogue(skills: Skill[]): { text: string; isCut: boolean } {
  const length = SHORTER_DESCRIPTIONS.find(length => linesThatFit(skills, length).length === skills.length)
  const lines = linesThatFit(skills, length ?? 0)
  const text = `<skills>\nIf one fits the task, first load it with the skill tool.\n${lines.join('\n')}\n</skills>`
  return { text, isCut: length !== SHORTER_DESCRIPTIONS[0] }
}

function linesThatFit(skills: Skill[], descriptionLength: number): string[] {
  const lines: string[] = []
  let room = CATALOGUE_BYTES
  for (const skill of skills) {
    const line = lineOf(skill, descriptionLength)
    room -= Buffer.byteLength(line)
    if (room < lines.length) break
    lines.push(line)
  }
  return lines
}

/** A description is on one line already. */
function lineOf({ name, description }: Skill, length: number): string {
  if (length === 0) return `- ${name}`
  return `- ${name}: ${description.length > length ? oneLine(description, length) : description}`
}

/** A skill as the model gets it. `args` is the user's message, without the name that opened it. */
export function rendered(skill: Skill, { args, cwd }: { args?: string; cwd: string }): string {
  const given = args !== undefined && args.length <= MAX_ARGUMENTS ? args : undefined
  const words = splitWords(given ?? '')
  const { root, data } = skill.pluginFiles ?? {}
  const places: Record<string, string | undefined> = {
    SKILL_DIR: skill.realFolder,
    PROJECT_DIR: cwd,
    PLUGIN_ROOT: root,
    PLUGIN_DATA: data,
  }
  const body = skill.body.replace(PLACEHOLDER, (typed, place?: string, index?: string, digit?: string) => {
    if (place) return places[place] ?? typed
    // `$1` is also a price and a shell's word, so it is filled in only where the skill says that it takes arguments.
    if (digit) return (skill.takesArguments ? words[Number(digit)] : undefined) ?? typed
    if (given === undefined) return "(see the user's message)"
    return index ? (words[Number(index)] ?? '') : given
  })
  return `<skill name="${skill.name}">\nIts files are in ${skill.realFolder}\n\n${body || skill.description}\n</skill>`
}
