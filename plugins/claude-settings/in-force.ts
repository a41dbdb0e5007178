import { relative, resolve } from 'node:path'
import type { HostService } from '../../host/api.ts'
import { fromClaudeRule } from '../../lib/claude-rules.ts'
import { shortPath } from '../../lib/paths.ts'
import { isInside } from '../../lib/real-path.ts'
import { readableTop } from '../../lib/repository.ts'
import { rootOf } from '../../lib/root-session.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { AddedRule } from '../permissions/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Unused } from '../unused/api.ts'
import type { Settings, WrittenRule } from './read.ts'

const ACTOR = 'plugin:claude-settings'

type Rule = WrittenRule & Pick<Settings, 'file' | 'root' | 'isProjects'>

interface Dependencies {
  host: HostService
  unused: Unused | undefined
  isUnattended: WeakMap<Session, boolean>
}

/** What a top session has read. It only grows, so not even a checkout of an older file lifts a rule. */
interface Known {
  rules: Map<string, Rule>
  warnings: Set<string>
  /** By the folder of the session or sub-agent that they were worked out for. */
  translated: Map<string, AddedRule[]>
}

export class RulesInForce {
  readonly #deps: Dependencies
  readonly #known = new WeakMap<Session, Known>()
  /** For processes that belong to no session. */
  #latest: Known | undefined

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  add(session: Session, files: Settings[]): void {
    const known = this.#known.get(session) ?? { rules: new Map(), warnings: new Set(), translated: new Map() }
    this.#known.set(session, known)
    this.#latest = known
    known.translated.clear()
    for (const { file, root, isProjects, rules, warnings } of files) {
      for (const rule of rules)
        known.rules.set(`${rule.list} ${file} ${rule.text}`, { ...rule, file, root, isProjects })
      for (const text of warnings) {
        if (!known.warnings.has(text)) session.notify({ text: `Warning: ${text}`, actor: ACTOR })
        known.warnings.add(text)
      }
    }
  }

  noteUnused(session: Session, files: Settings[]): void {
    const isUnattended = this.#deps.isUnattended.get(session)
    for (const { file, unused, unusedInExec } of files) {
      this.#deps.unused?.note({ file, parts: isUnattended ? [...unused, ...unusedInExec] : unused })
    }
  }

  rulesFor(session: Session | undefined): AddedRule[] {
    const top = session && rootOf(session)
    const known = top ? this.#known.get(top) : this.#latest
    if (!known) return []
    const { workspace } = this.#deps.host
    const place = { workspace: top?.cwd ?? workspace, cwd: session?.cwd ?? workspace }
    const rules = known.translated.get(place.cwd) ?? translate([...known.rules.values()], place)
    known.translated.set(place.cwd, rules)
    return rules.filter(rule => this.#binds(rule, top))
  }

  /** The user wrote their ask rules for a terminal where they can answer, and a script would only be stopped by them. */
  #binds({ list, isProjects }: Pick<AddedRule, 'list' | 'isProjects'>, top: Session | undefined): boolean {
    return list === 'deny' || isProjects || !(top && this.#deps.isUnattended.get(top))
  }
}

/**
 * Claude Code starts a relative path at the folder that it runs in, which is usually the project's. So here it starts at
 * both, and for a sub-agent in a worktree, at the same folders of that.
 */
function translate(rules: Rule[], { workspace, cwd }: { workspace: string; cwd: string }): AddedRule[] {
  const [top, ownTop] = [readableTop(workspace), readableTop(cwd)]
  const withTwin = (folder: string): string[] =>
    isInside(top, folder) && !isInside(top, cwd) ? [folder, resolve(ownTop, relative(top, folder))] : [folder]
  return rules.flatMap(({ list, text, file, root, isProjects }) => {
    const starts = [isProjects ? root : top, workspace].flatMap(withTwin)
    const translations = withTwin(root).flatMap(root =>
      starts.map(cwd => fromClaudeRule(text, { root, cwd, tightens: true })),
    )
    const label = `${oneLine(text, 200)} of ${shortPath(file, workspace)}`
    const unique = new Set(translations.flatMap(translation => ('rules' in translation ? translation.rules : [])))
    return [...unique].map(rule => ({ list, rule, label, isProjects }))
  })
}
