// What other agents obey and dscode does not, or not until it is imported.
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { claudeHome, codexHome } from '../../lib/claude-places.ts'
import { messageOf } from '../../lib/errors.ts'
import { hookTableOf, isGuard, unusedOfHooks } from '../../lib/hook-table.ts'
import { parseJsonObject } from '../../lib/json-object.ts'
import { shortPath } from '../../lib/paths.ts'
import { entriesOf, markdownUnder, ON_DISK, readPromptFile } from '../../lib/prompt-file.ts'
import { userHome } from '../../lib/real-path.ts'
import { recordAt } from '../../lib/records.ts'
import { userCandidates } from '../../lib/user-instructions.ts'
import type { PassedOverFile } from './api.ts'
import type { Destination } from './dependencies.ts'
import { Findings, type Item } from './item.ts'

type Verdict = Omit<PassedOverFile, 'file'>
type Place = [file: string, judge: (file: string) => Verdict | Promise<Verdict>]

const FORBIDS = /^[^#\n]*["']forbidden["']/gm
const NOTHING: Verdict = { parts: [] }

export async function findPassedOver(to: Destination, folders: string[]): Promise<PassedOverFile[]> {
  const projects = folders.filter(folder => folder !== userHome())
  const found: PassedOverFile[] = []
  for (const [file, judge] of [...usersPlaces(to), ...projects.flatMap(folder => projectsPlaces(to, folder))]) {
    try {
      if (existsSync(file)) found.push({ file, ...(await judge(file)) })
    } catch (error) {
      found.push({ file, parts: [`what cannot be read (${messageOf(error)})`] })
    }
  }
  return found.filter(({ parts }) => parts.length > 0)
}

function usersPlaces(to: Destination): Place[] {
  const candidates = userCandidates(to.host.home)
  return [
    [join(claudeHome(), 'settings.json'), file => ofHooks(to, file, 'claude')],
    [join(codexHome(), 'hooks.json'), file => ofHooks(to, file, 'codex')],
    [join(codexHome(), 'rules'), folder => ofRules(to, folder, { isProjects: false })],
    [join(claudeHome(), 'rules'), ofMarkdown('these instructions, unless you add them to your own AGENTS.md')],
    [join(claudeHome(), 'output-styles'), ofMarkdown('output styles')],
    ...candidates.slice(1).map((file): Place => [file, () => ofShadowed(file, candidates, to.host.workspace)]),
  ]
}

function projectsPlaces(to: Destination, project: string): Place[] {
  return [
    [join(project, '.codex/rules'), folder => ofRules(to, folder, { isProjects: true })],
    [join(project, '.codex/config.toml'), () => ({ parts: ['its settings and servers (see "dscode mcp add")'] })],
    [join(project, '.claude/output-styles'), ofMarkdown('output styles')],
  ]
}

function ofMarkdown(part: string): Place[1] {
  return folder => (markdownUnder(folder, ON_DISK).length > 0 ? { parts: [part] } : NOTHING)
}

/** A copy loses nothing, and within one folder, one file is meant to take the place of another. */
function ofShadowed(file: string, candidates: string[], workspace: string): Verdict {
  const textOf = (path: string): string => readPromptFile(path).trim()
  const used = candidates.find(textOf) ?? file
  if (dirname(used) === dirname(file) || ['', textOf(used)].includes(textOf(file))) return NOTHING
  return { parts: [`its instructions, since only ${shortPath(used, workspace)} is read`] }
}

async function ofHooks(to: Destination, source: string, agent: string): Promise<Verdict> {
  const text = readPromptFile(source)
  if (!/"hooks"/.test(text)) return NOTHING
  const settings = parseJsonObject(text, source)
  if (settings.disableAllHooks === true) return NOTHING
  const table = recordAt(hookTableOf(settings, source))
  const findings = new Findings()
  const { findHooks } = await import('./hooks.ts')
  findHooks(to, findings, { source, table })
  const events = new Set((await notImported(findings.items)).map(({ id }) => id.replace(/^hook:|#\d+$/g, '')))
  const never = unusedOfHooks(table)
  if (events.size > 0) {
    const waiting = `its hooks (${[...events].join(', ')}), until "dscode import ${agent}" has copied them`
    return { parts: [waiting, ...never], fix: `Run "dscode import ${agent}". Until then, these hooks do not run.` }
  }
  return { parts: never, fix: never.some(isGuard) ? 'Write each guard as a command hook or a deny rule.' : undefined }
}

async function ofRules(to: Destination, folder: string, { isProjects }: { isProjects: boolean }): Promise<Verdict> {
  const [{ readPrefixRules }, { ruleItem }] = await Promise.all([import('./prefix-rules.ts'), import('./rules.ts')])
  const parts: string[] = []
  let forbids = false
  for (const name of entriesOf(folder).filter(name => name.endsWith('.rules'))) {
    const text = readPromptFile(join(folder, name))
    const { rules, unused } = readPrefixRules(text)
    const items = rules.map(rule => ruleItem(to, { source: folder, ...rule }))
    const waiting = await notImported(items)
    if (waiting.length + unused.length === 0) continue
    const isImportable = !isProjects && waiting.length > 0
    parts.push(isImportable ? `${name} (until "dscode import codex" has copied it)` : `rules of ${name}`)
    // Counted in the text, since a rule that cannot be understood may forbid too.
    const obeyed = items.filter(item => item.id.startsWith('deny:') && !waiting.includes(item))
    forbids ||= (text.match(FORBIDS) ?? []).length > obeyed.length
  }
  const byHand = 'to permissions.deny, as in "bash(git push *)" (docs/security.md).'
  const fix = isProjects
    ? `Add what they forbid ${byHand}`
    : `They forbid commands. Run "dscode import codex", and add what it cannot copy ${byHand}`
  return { parts, fix: forbids ? fix : undefined }
}

async function notImported(items: Item[]): Promise<Item[]> {
  const states = await Promise.all(items.map(item => item.state()))
  return items.filter((_, index) => states[index] === 'new')
}
