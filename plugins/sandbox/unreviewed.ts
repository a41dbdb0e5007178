import { relative } from 'node:path'
import type { HostService } from '../../host/api.ts'
import { howToRestore } from '../../kit/set-aside.ts'
import { messageOf } from '../../lib/errors.ts'
import { sha256 } from '../../lib/hash.ts'
import { isInside } from '../../lib/real-path.ts'
import { rootOf } from '../../lib/root-session.ts'
import { firstFew } from '../../lib/words.ts'
import type { Approvals } from '../approvals/api.ts'
import type { CommandContext, CommandResult } from '../commands/api.ts'
import type { Permissions } from '../permissions/api.ts'
import type { Session } from '../sessions/api.ts'
import type { TextReviewer, UnreviewedText } from '../trust/api.ts'
import { ACTOR, type Notes } from './notes.ts'

interface Dependencies {
  host: HostService
  texts: TextReviewer
  permissions: Permissions
  approvals: Approvals
  notes: Notes
}

const MAX_NAMED = 10
const keyOf = ({ file, hash }: UnreviewedText): string => `${hash} ${file}`

/** Tells the user and the model what is unreviewed, and takes the user's answers. */
export class UnreviewedTexts {
  readonly #with: Dependencies
  /** What each session was last told of. */
  readonly #told = new WeakMap<Session, Set<string>>()
  /** The files that the user, or the lack of one, has said no to. */
  readonly #refused = new Set<string>()

  constructor(dependencies: Dependencies) {
    this.#with = dependencies
  }

  tell(session: Session): void {
    if (session.closed) return
    const pending = this.pending(session)
    const told = this.#told.get(session) ?? new Set()
    const fresh = pending.filter(text => !told.has(keyOf(text)))
    if (fresh.length === 0 && pending.length === told.size) return
    this.#told.set(session, new Set(pending.map(keyOf)))
    const paths = pending.map(({ file }) => nameOf(file, session))
    if (!session.parent) session.append({ type: 'texts.unreviewed', actor: ACTOR, data: { paths } })
    if (fresh.length === 0) return
    const names = fresh.map(({ file, isDeleted }) => nameOf(file, session) + (isDeleted ? ' (deleted)' : ''))
    const effect = 'dscode obeys the earlier text until the user accepts the diff, with /trust or "dscode trust add".'
    this.#with.notes.add(
      session,
      `Changed while a command could write, and so unreviewed: ${firstFew(names, MAX_NAMED)}. ${effect}`,
    )
  }

  pending(session: Session): UnreviewedText[] {
    const { permissions, texts, host } = this.#with
    const added = permissions.paths(session).writable.filter(root => !isInside(host.home, root))
    const all = [...new Set([session.cwd, ...added])].flatMap(folder => texts.pending(folder))
    return [...new Map(all.map(text => [text.file, text])).values()]
  }

  /** dscode can hold back what it obeys itself, but git and other agents obey what is on disk. */
  async askAboutCommands(session: Session, signal: AbortSignal): Promise<void> {
    const { texts, approvals } = this.#with
    const open = this.#needingAnswer(session)
    if (open.length === 0) return
    const writes = open.map(({ file }) => file)
    const summary = `keep ${firstFew(writes.map(file => nameOf(file, session)))}`
    const question = {
      tool: 'sandbox',
      title: 'Keep this change?',
      action: { effect: 'write' as const, summary, writes, preview: await this.#diffOf(open, session) },
      why: 'This changed while a command could write it, and gives git or another agent a command to run. Allow it to stay, or it is set aside.',
    }
    const { decision } = await approvals.ask({ session, question, actor: ACTOR, signal })
    for (const text of open) {
      if (decision === 'allow') texts.keep(text)
      else this.#with.notes.add(session, this.#setAside(text, session))
    }
  }

  /**
   * With the sandbox gone, nobody can be asked. What was there before it was told to end may be the user's, and waits
   * for the next turn. Returns a note for each file that was set aside.
   */
  setAsideLate(session: Session, earlier: UnreviewedText[]): string[] {
    const known = new Set(earlier.filter(({ file }) => !this.#refused.has(file)).map(keyOf))
    return this.#needingAnswer(session)
      .filter(text => !known.has(keyOf(text)))
      .map(text => this.#setAside(text, session))
  }

  /** `/trust [accept ID]`. The id names the diff that was shown. */
  async runCommand({ session, args }: CommandContext): Promise<CommandResult> {
    const pending = this.pending(rootOf(session))
    if (pending.length === 0) return { text: 'Nothing is unreviewed.' }
    const line = `/trust accept ${sha256(pending.map(keyOf).join('\n')).slice(0, 12)}`
    const names = firstFew(
      pending.map(({ file }) => nameOf(file, session)),
      MAX_NAMED,
    )
    if (args === 'later') return { text: 'The earlier texts stay in force.' }
    if (`/trust ${args}` === line) {
      this.#with.texts.accept(pending)
      this.tell(session)
      return {
        text: `Accepted ${names}. Hooks, plugins and MCP servers load only after "dscode trust add" and a new start.`,
      }
    }
    return {
      text: `${args ? 'That is not the present diff. ' : ''}Unreviewed: ${names}. To accept this diff: ${line}`,
      diff: await this.#diffOf(pending, session),
      choices: [
        { label: 'No, keep the earlier texts in force', line: '/trust later' },
        { label: 'Yes, accept it as shown', line },
      ],
    }
  }

  #needingAnswer(session: Session): UnreviewedText[] {
    const pending = session.parent ? [] : this.pending(session)
    const hookFolders = pending.length > 0 ? (this.#with.permissions.paths(session).gitHooks ?? []) : []
    return pending.filter(text => this.#with.texts.needsAnswer(text, hookFolders))
  }

  #setAside(text: UnreviewedText, session: Session): string {
    const cause = `${nameOf(text.file, session)} is unreviewed, and gives git or another agent a command to run`
    this.#refused.add(text.file)
    try {
      const kept = this.#with.texts.setAside(text)
      return `${cause}, so it was set aside. ${howToRestore({ kept, path: text.file })}`
    } catch (error) {
      return `${cause}, yet it could not be set aside (${messageOf(error)}). Check it.`
    }
  }

  async #diffOf(pending: UnreviewedText[], { cwd }: Session): Promise<string> {
    return (await Promise.all(pending.map(text => this.#with.texts.diff(text, cwd)))).join('')
  }
}

function nameOf(file: string, { cwd }: Session): string {
  return relative(cwd, file)
}
