import { dirname } from 'node:path'
import { entryAt } from '../../lib/entries.ts'
import { DscodeError } from '../../lib/errors.ts'
import { identityOf } from '../../lib/file-times.ts'
import { withCommas } from '../../lib/words.ts'
import type { PathPolicy } from '../permissions/api.ts'
import { isVisible } from './access.ts'
import type { SandboxStatus } from './api.ts'
import { shedMount } from './integrity/copies.ts'
import type { GitPart } from './integrity/git-parts.ts'
import { Survey, unreadableGlobs } from './survey.ts'
import type { Watch } from './watch.ts'

/**
 * Whether a mount is in the way of the next command. `needed`: the user has approved a write there. `wanted`: git may
 * want to write there, which is not worth ending a server for.
 */
export type Lifts = (path: string, kind?: GitPart) => 'needed' | 'wanted' | undefined

export const STALE = 'a protected or hidden file changed'

/** bubblewrap reads all mounts so far for each new one, and takes at most 9,000 arguments. */
const MAX_MOUNTS = 400

/** Why a survey's sandbox cannot be built, if so. */
function tooManyMounts({ hidden, protected: fixed }: Survey): DscodeError | undefined {
  const count = [...hidden, ...fixed].filter(entryAt).length
  if (count <= MAX_MOUNTS) return undefined
  return new DscodeError('SANDBOX_TOO_LARGE', {
    message: `denyRead, deny rules and plugins name ${withCommas(count)} files here, and the sandbox can cover at most ${MAX_MOUNTS}.`,
    hint: 'Name the folders that hold them instead.',
  })
}

/** The same, for a report. */
export function problemIn(policy: PathPolicy, cwd: string): Pick<SandboxStatus, 'problem' | 'remedy'> {
  // In a folder that is not trusted yet nothing is writable, but the limit will apply once it is.
  const survey = new Survey({ policy: { ...policy, writable: [cwd, ...policy.writable] }, cwd, mounted: true })
  const hasRules = unreadableGlobs(policy).length + (policy.protectedGlobs?.length ?? 0) > 0
  if (hasRules) survey.search()
  const { message, hint } = tooManyMounts(survey) ?? {}
  return message ? { problem: message.replace(` ${hint}`, ''), remedy: hint } : {}
}

/** The read-only and hidden paths of one running sandbox, and whether they still fit what is on disk. */
export class MountSet {
  readonly survey: Survey
  readonly protected: string[]
  /** What each was put on. A mount falls off an entry that is replaced, and a new entry has none. */
  readonly identities = new Map<string, string | true>()
  /** The backend goes by name, so nothing falls off, and nothing can be taken off. */
  readonly #byName: boolean
  /** The policy's hidden paths that lie in a visible folder. */
  readonly #maskable: string[]

  constructor(survey: Survey, { lifts, byName }: { lifts: Lifts; byName: boolean }) {
    const refusal = byName ? undefined : tooManyMounts(survey)
    if (refusal) throw refusal
    this.survey = survey
    this.#byName = byName
    this.#maskable = survey.policy.hidden.filter(path => isVisible(dirname(path), survey.policy))
    this.protected = [...survey.protected, ...survey.gitMounts].filter(path => !lifts(path, survey.gitParts.get(path)))
    for (const path of [...this.protected, ...this.#masks()]) {
      const identity = byName || mountableIdentity(path)
      if (identity) this.identities.set(path, identity)
    }
  }

  /** Whether a path that only a mount can protect or hide has none. */
  lacksRequired(lifts: Lifts): boolean {
    return [...this.#masks(), ...this.survey.protected.filter(path => !lifts(path))].some(path => this.#lacks(path))
  }

  /** Takes off what is in the next command's way. Returns why the sandbox must be rebuilt instead, if it must. */
  adjust(given: Lifts, { hasProcesses, watch }: { hasProcesses: boolean; watch: Watch }): string | undefined {
    const lifts: Lifts = path => given(path, this.survey.gitParts.get(path))
    // Rebuilding would end a server, so until the sandbox is idle the integrity checker stands in for git's mounts.
    const isGitUncovered = (): boolean => this.survey.gitMounts.some(path => !lifts(path) && this.#lacks(path))
    if (this.lacksRequired(lifts) || (!hasProcesses && isGitUncovered())) return STALE
    const inTheWay = this.protected.filter(path => lifts(path) && entryAt(path) && !this.#lacks(path))
    const stuck = inTheWay.filter(path => !this.#shed(path, watch))
    if (stuck.length < inTheWay.length) watch.checkGit()
    const mustRebuild = stuck.some(path => !hasProcesses || lifts(path) === 'needed')
    return mustRebuild ? 'a command was allowed to change a protected path' : undefined
  }

  #shed(path: string, watch: Watch): boolean {
    if (this.#byName || !entryAt(path)?.isFile() || !shedMount(path)) return false
    this.identities.delete(path)
    watch.uncover(path)
    return true
  }

  #lacks(path: string): boolean {
    if (this.#byName) return !this.identities.has(path) && !this.survey.hidden.includes(path)
    const identity = mountableIdentity(path)
    return identity !== undefined && identity !== this.identities.get(path)
  }

  #masks(): string[] {
    return [...this.#maskable, ...this.survey.hidden]
  }
}

function mountableIdentity(path: string): string | undefined {
  const entry = entryAt(path)
  return entry && !entry.isSymbolicLink() ? identityOf(entry) : undefined
}
