import { dirname } from 'node:path'
import { escapeGlob } from '../../lib/paths.ts'
import { isFolder } from '../../lib/peek.ts'
import { isInside, userHome } from '../../lib/real-path.ts'
import type { Call, Verdict } from '../tools/api.ts'
import type { Preset } from './api.ts'
import type { Dependencies } from './dependencies.ts'
import { PathMap } from './path-map.ts'
import { FULL_ACCESS } from './presets.ts'
import type { Rule } from './rule.ts'
import { type Rulebook, rulebooks } from './rulebook.ts'

const MAX_REASONS = 5

/** Gathers the objections to one call. A denial outweighs every question. */
export class Assessment {
  readonly call: Call
  readonly preset: Preset
  readonly map: PathMap
  readonly allow: Rulebook
  readonly deny: Rulebook
  readonly askRules: Rulebook
  /** An ask rule matched, so neither full access nor the reviewer answers for the user. */
  needsUser = false
  /** It was denied as a write under `read-only`. */
  isRefusedWrite = false
  readonly protectedWrites: string[] = []
  readonly #deps: Dependencies
  readonly #questions: { why: string; grant?: string }[] = []
  #denial: string | undefined

  constructor(deps: Dependencies, call: Call) {
    const { allow, ask, deny } = rulebooks(deps, { session: call.session, tool: call.name, alias: call.calledAs })
    this.#deps = deps
    this.call = call
    this.preset = deps.rights.preset(call.session)
    this.map = new PathMap(deps.permissions.paths(call.session))
    this.allow = allow
    this.deny = deny
    this.askRules = ask
  }

  /** Whether edits in the workspace and sandboxed commands run unasked. */
  get worksUnasked(): boolean {
    return this.preset !== 'ask' && this.preset !== 'read-only'
  }

  get verdict(): Verdict {
    if (this.#denial !== undefined) return { decision: 'deny', reason: this.#denial }
    if (this.#questions.length === 0) return { decision: 'allow' }
    const reasons = [...new Set(this.#questions.map(({ why }) => why))]
    const more = reasons.length > MAX_REASONS ? [`There are ${reasons.length - MAX_REASONS} more such reasons.`] : []
    const grants = this.#questions.flatMap(({ grant }) => grant ?? [])
    return {
      decision: 'ask',
      reason: [...reasons.slice(0, MAX_REASONS), ...more].join(' '),
      // A lasting answer that would not stop the question coming back is not offered.
      grants: grants.length === this.#questions.length ? [...new Set(grants)] : [],
    }
  }

  ask(why: string, grant?: string): void {
    if (this.preset !== FULL_ACCESS) this.#questions.push({ why, grant })
  }

  askBy(rule: Rule | undefined, how = 'covers it'): void {
    if (!rule) return
    this.needsUser = true
    this.#questions.push({ why: `The ask rule ${rule.text} ${how}.` })
  }

  /** Refuses if `find` finds a deny rule, and asks if it finds an ask rule. */
  applyRules(find: (rules: Rulebook) => Rule | undefined): void {
    this.refuseBy(find(this.deny))
    this.askBy(find(this.askRules))
  }

  refuse(reason: string): void {
    this.#denial ??= reason
  }

  refuseBy(rule: Rule | undefined): void {
    if (rule) this.refuse(`The ${rule.isAdded ? '' : "user's "}deny rule ${rule.text} forbids it.`)
  }

  refuseAsReadOnly(what: string, { isWrite }: { isWrite: boolean }): void {
    const restraint = this.#deps.rights.restraint(this.call.session)
    const causes = {
      untrusted: 'This folder is not trusted (--trust), so the session is read-only',
      'holds-home': 'The workspace contains the home folder, so the session is read-only',
    }
    if (this.#denial === undefined) this.isRefusedWrite = isWrite
    this.refuse(`${restraint ? causes[restraint] : 'The session is read-only'}, and ${what}.`)
  }

  refuseIfHidden(path: string): void {
    if (!this.map.isHidden(path)) return
    this.refuse(`${this.nameOf(path)} is never readable or writable: it is a credential, private state or in denyRead.`)
  }

  /** An added rule against reading a path keeps every tool from it, as `denyRead` does. */
  refuseIfMasked(path: string): void {
    this.refuseBy(this.deny.forPath('read', path).find(({ isAdded }) => isAdded))
  }

  read(path: string): void {
    this.applyRules(rules => rules.forPath('read', path)[0])
    this.refuseIfHidden(path)
    if (this.map.isReadable(path) || this.allow.forTool() || this.allow.forPath('read', path).length > 0) return
    this.#askAboutOutside('read', path)
  }

  /** `isCovered`: the rule or sandbox that lets a command run also covers its ordinary writes in the workspace. */
  write(path: string, { isCovered = false, why = '' } = {}): void {
    const rules = this.allow.forPath('write', path)
    const grant = `write(${escapeGlob(path)})`
    this.refuseIfHidden(path)
    this.applyRules(rules => rules.forPath('write', path)[0])
    if (this.map.isProtected(path)) {
      this.protectedWrites.push(path)
      // A broad rule was written with ordinary files in mind, so only one that names the protected place counts.
      if (rules.some(rule => this.map.isProtected(this.allow.placeNamedBy(rule, path)))) return
      this.ask(`${this.nameOf(path)} is protected, since ${why || 'it shapes what later runs may do'}.`, grant)
    } else if (rules.length === 0 && !this.allow.forTool()) {
      if (!this.map.isWritable(path)) this.#askAboutOutside('write', path)
      else if (!this.worksUnasked && !isCovered) this.ask(`Changing ${this.nameOf(path)} needs approval.`, grant)
    }
  }

  /** A lasting answer covers the path's folder, unless that would lay open the home. */
  #askAboutOutside(use: 'read' | 'write', path: string): void {
    const folder = isFolder(path) ? path : dirname(path)
    if (isInside(folder, userHome())) this.ask(`${path} is outside the workspace.`, `${use}(${escapeGlob(path)})`)
    else
      this.ask(
        `${path} is outside the workspace (--add-dir ${folder}, or /add-dir, adds its folder).`,
        `${use}(${escapeGlob(folder)})`,
      )
  }

  nameOf(path: string): string {
    const { cwd } = this.call.session
    return path !== cwd && isInside(cwd, path) ? path.slice(cwd.length + 1) : path
  }
}
