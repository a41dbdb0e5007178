import { dirname, join, resolve } from 'node:path'
import { text } from 'node:stream/consumers'
import { entryAt } from '../../../lib/entries.ts'
import { expandHome } from '../../../lib/paths.ts'
import { isInside, realOrGiven, userHome } from '../../../lib/real-path.ts'
import { gitFileText, topOf } from '../../../lib/repository.ts'
import { type GitCall, gitCallsIn, operandsOf } from '../../../lib/shell/git-calls.ts'
import { readCommand } from '../../../lib/shell/read-command.ts'
import { firstFew } from '../../../lib/words.ts'
import type { Processes } from '../../processes/api.ts'
import type { Call, Objection } from '../../tools/api.ts'
import { accessTo } from '../access.ts'
import { entryCommand } from '../folders.ts'
import type { GitPart } from '../integrity/git-parts.ts'
import { realFoldersInTmp } from '../private-tmp.ts'
import type { Survey } from '../survey.ts'
import { ungatedIn } from './setup.ts'
import { LEAVE_THE_CONFIG, LEAVE_THE_TREE, MAKE_COMMITS } from './subcommands.ts'

/** What a command line plainly does with git, and what it needs of the sandbox for that. */
export class GitUse {
  /** Once the user agrees: the working trees to open for this command, and the protected files that it may rewrite. */
  trees: string[] = []
  rewrites: string[] = []
  readonly #call: Call
  readonly #calls: GitCall[]
  readonly #written: string[]

  constructor(call: Call) {
    const { command = '', cwd = call.session.cwd } = call.action
    const reading = command.includes('git') ? readCommand(command, cwd) : undefined
    this.#call = call
    this.#calls = reading ? gitCallsIn(reading) : []
    this.#written = reading?.writes.flatMap(({ paths }) => paths.slice(0, 1)) ?? []
  }

  get makesCommits(): boolean {
    return this.#calls.some(({ subcommand }) => MAKE_COMMITS.has(subcommand))
  }

  /** The worktrees that it plainly adds, moves or removes. */
  get worktrees(): string[] {
    return this.#calls.flatMap(worktreesOf)
  }

  get mayMeetObstacles(): boolean {
    return this.#calls.some(({ subcommand }) => subcommand === 'worktree' || !LEAVE_THE_TREE.has(subcommand))
  }

  /** Whether the mount of a part of a repository is in its way. The integrity checker then judges what it does there. */
  isHinderedBy(path: string, kind: GitPart): boolean {
    if (this.#written.some(write => isInside(write, path))) return true
    if (kind !== 'hooks' && kind !== 'config') return false
    if (this.#calls.some(call => this.#setsUpLfs(call, dirname(path)))) return true
    return kind === 'config' && this.#calls.some(({ subcommand }) => !LEAVE_THE_CONFIG.has(subcommand))
  }

  /** The first git command that meets an LFS file installs its hooks. Without them, a push leaves the contents behind. */
  #setsUpLfs({ subcommand, folder }: GitCall, gitFolder: string): boolean {
    if (subcommand === 'lfs') return true
    if (entryAt(join(gitFolder, 'hooks/pre-push'))) return false
    const attributes = gitFileText(join((folder && topOf(folder)) ?? '/', '.gitattributes'))
    return `${this.#call.action.command} ${attributes}`.includes('filter=lfs')
  }

  /** git would leave these half done, so they are stopped before anything changes. */
  async objection(survey: Survey, processes: Processes): Promise<Objection | undefined> {
    const outside = this.worktrees.find(path => !isWritable(path, survey))
    if (outside) {
      const grant = isInside(dirname(outside), userHome())
        ? '`escalate`'
        : `--add-dir ${dirname(outside)} or \`escalate\``
      return {
        decision: 'deny',
        reason: `${outside} is outside the workspace, so nothing ran. Choose a folder inside it, or use ${grant}.`,
      }
    }
    const paths = await this.#readOnlyFiles(survey, processes)
    if (paths.length === 0) return undefined
    const forbidden = paths.find(
      path => survey.isWriteDenied(path) || survey.hidden.some(hidden => isInside(hidden, path)),
    )
    if (forbidden)
      return {
        decision: 'deny',
        reason: `git would change ${forbidden}, which the user's deny rules or denyRead forbid.`,
      }
    this.trees = survey.tops.filter(top => paths.some(path => isInside(top, path) && !isWritable(path, survey)))
    this.rewrites = paths.filter(path => survey.protected.some(fixed => isInside(fixed, path)))
    const cause = this.trees[0]
      ? `outside the workspace (--add-dir ${this.trees[0]} or /add-dir adds all of the repository)`
      : 'protected'
    return { decision: 'ask', reason: `git would also change ${firstFew(paths, 3)}, which is ${cause}.` }
  }

  async #readOnlyFiles(survey: Survey, processes: Processes): Promise<string[]> {
    const calls = this.#calls
      .filter(
        ({ subcommand, args, folder }) =>
          folder && !LEAVE_THE_TREE.has(subcommand) && args.every(({ isFixed }) => isFixed),
      )
      .map(({ subcommand, args, folder }) => ({ folder, args: [subcommand, ...args.map(({ value }) => value)] }))
    if (calls.length === 0 || !ungatedIn(survey)) return []
    const { session, signal } = this.#call
    const argv = [...entryCommand('git-gate'), 'list', 'git', JSON.stringify(calls)]
    const gate = await processes.start({ argv, cwd: session.cwd, policy: 'sandbox', session, signal, label: 'git' })
    gate.stderr.resume()
    const [listing, { code }] = await Promise.all([text(gate.stdout), gate.exited])
    // If it fails here, the gate still stands when the command runs.
    const paths: unknown = code === 0 ? JSON.parse(listing) : []
    return Array.isArray(paths)
      ? [...new Set(paths.map(String))].filter(path => survey.tops.some(top => isInside(top, path)))
      : []
  }
}

/** `git worktree` makes its branch, or forgets the worktree, even if it cannot write the folder. */
function worktreesOf({ subcommand, args, folder }: GitCall): string[] {
  if (subcommand !== 'worktree' || !folder) return []
  const words = args.map(({ value, isFixed, path }) => (isFixed ? (path ?? value) : '.'))
  const [verb = '', ...operands] = operandsOf(words, /^(-[bB]|--reason)$/)
  const count = { add: 1, remove: 1, move: 2 }[verb] ?? 0
  return operands.slice(0, count).map(path => realOrGiven(resolve(folder, expandHome(path))))
}

function isWritable(path: string, { policy }: Survey): boolean {
  const isTemporary = isInside('/tmp', path) && !realFoldersInTmp(policy).some(folder => isInside(folder, path))
  return isTemporary || accessTo(path, policy) === 'writable' || isInside(policy.scratch ?? '\0', path)
}
