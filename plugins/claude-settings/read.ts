import { visit } from 'jsonc-parser'
import type { SettingsPlace } from '../../lib/claude-places.ts'
import { fromClaudeRule } from '../../lib/claude-rules.ts'
import { parseJsonObject } from '../../lib/json-object.ts'
import { shortPath } from '../../lib/paths.ts'
import { type PromptFiles, problemOf } from '../../lib/prompt-file.ts'
import { isRecord } from '../../lib/records.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { SettingsReport } from './api.ts'

const LISTS = ['deny', 'ask'] as const
/** The hooks row reads and reports these. */
const HOOK_KEYS = ['hooks', 'disableAllHooks']

const NOT_IMPORTED = 'permissions.ask (in exec, unless "dscode import claude" has copied it)'

export interface WrittenRule {
  list: (typeof LISTS)[number]
  text: string
}

export interface Settings extends SettingsPlace, SettingsReport {
  /** Those that dscode can obey. */
  rules: WrittenRule[]
}

interface Content extends Pick<SettingsReport, 'unused' | 'warnings'> {
  rules: WrittenRule[]
}

export function readSettings(
  places: SettingsPlace[],
  { disk, workspace }: { disk: PromptFiles; workspace: string },
): Settings[] {
  return places.map(place => {
    const name = shortPath(place.file, workspace)
    const { rules: written, unused, warnings } = contentOf(place.file, { disk, workspace })
    const rules = written.filter(({ list, text }) => {
      const translation = fromClaudeRule(text, { root: place.root, tightens: true })
      if ('rules' in translation) return true
      const rule = `${list} rule ${oneLine(text, 200)}`
      if (translation.isMoot) unused.push(`the ${rule}`)
      else warnings.push(`The ${rule} of ${name} is not obeyed: ${oneLine(translation.unused, 200)}.`)
      return false
    })
    const asksUser = !place.isProjects && rules.some(({ list }) => list === 'ask')
    return { ...place, rules, unused, unusedInExec: asksUser ? [NOT_IMPORTED] : [], warnings }
  })
}

function contentOf(file: string, { disk, workspace }: { disk: PromptFiles; workspace: string }): Content {
  const rules: WrittenRule[] = []
  try {
    const text = disk.read(file)
    collectRules(text, rules)
    return interpret(parseJsonObject(text, file), shortPath(file, workspace))
  } catch (error) {
    const effect =
      rules.length > 0
        ? `Until then, only the deny and ask rules that can be made out are obeyed (${rules.length}).`
        : 'Until then, none of its deny or ask rules is obeyed.'
    return { rules, unused: [], warnings: [`${problemOf(error, workspace)} ${effect}`] }
  }
}

/** The scanner goes on past a fault, so one missing comma does not cost every rule. */
function collectRules(text: string, rules: WrittenRule[]): void {
  visit(text, {
    onLiteralValue(value: unknown, _offset, _length, _line, _column, pathOf) {
      const path = pathOf()
      const list = LISTS.find(name => path.includes(name))
      if (list && path.includes('permissions') && typeof value === 'string') rules.push({ list, text: value })
    },
  })
}

function interpret({ permissions = {}, ...others }: Record<string, unknown>, name: string): Content {
  const content: Content = { rules: [], unused: keysOf(others, [...HOOK_KEYS, '$schema']), warnings: [] }
  if (!isRecord(permissions)) {
    return { ...content, warnings: [`"permissions" in ${name} is not an object, so no rule of it is obeyed.`] }
  }
  const strays = keysOf(permissions, LISTS).map(key => `permissions.${key}`)
  content.unused.push(...strays)
  for (const key of content.unused.filter(key => /^(permissions\.)?(deny|ask)$|^permissions?$/i.test(key))) {
    content.warnings.push(`"${key}" in ${name} is not obeyed: rules belong in permissions.deny and permissions.ask.`)
  }
  for (const list of LISTS) {
    for (const text of [permissions[list] ?? []].flat()) {
      if (typeof text === 'string') content.rules.push({ list, text })
      else content.warnings.push(`permissions.${list} of ${name} has an entry that is not text, and is not obeyed.`)
    }
  }
  return content
}

/** An empty list says nothing, so nothing of it is lost. */
function keysOf(object: Record<string, unknown>, known: readonly string[]): string[] {
  return Object.entries(object)
    .filter(([key, value]) => !known.includes(key) && !(Array.isArray(value) && value.length === 0))
    .map(([key]) => oneLine(key, 80))
}
