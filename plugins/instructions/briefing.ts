import { relative } from 'node:path'
import { textOf } from '../../kit/content.ts'
import { isFolder } from '../../lib/peek.ts'
import { ON_DISK, type PromptFiles } from '../../lib/prompt-file.ts'
import { userCandidates } from '../../lib/user-instructions.ts'
import type { Agent } from '../agent/api.ts'
import type { Permissions } from '../permissions/api.ts'
import type { Secrets } from '../secrets/api.ts'
import type { Session } from '../sessions/api.ts'
import type { TextReview } from '../trust/api.ts'
import type { Changes } from './changes.ts'
import { candidatesIn, foldersDownTo, unreadNotices } from './places.ts'
import { type InstructionFile, Reader } from './reader.ts'
import { cutNotices, fit, NONE_LEFT, rendered, STANDING } from './wording.ts'

export const TOPIC = 'instructions'
const ACTOR = 'plugin:instructions'

export interface Dependencies {
  dscodeHome: string
  agent: Agent
  secrets: Secrets
  permissions: Permissions | undefined
  textReview: TextReview | undefined
  changes: Changes
  maxBytes: number
}

/** One open session's instructions. Each goes under a topic, which compaction keeps word for word. */
export class Briefing {
  /** The user's and the project's, as last read. */
  standing: string | undefined
  readonly #deps: Dependencies
  readonly #session: Session
  readonly #told = new Set<string>()
  readonly #loaded = new Set<string>()
  readonly #touched = new Set<string>()
  #standingFiles: ReadonlySet<string> = new Set()

  constructor(deps: Dependencies, session: Session) {
    this.#deps = deps
    this.#session = session
  }

  async readStanding(): Promise<void> {
    const reader = this.#reader([], await this.#disk())
    const files = await reader.readUsers(userCandidates(this.#deps.dscodeHome))
    const users = files.length
    for (const folder of foldersDownTo(this.#session.cwd)) files.push(...(await filesOf(folder, reader)))
    if (files.length === users) reader.problems.push(...unreadNotices(this.#session.cwd))
    this.#standingFiles = reader.seen
    this.standing = this.#present(STANDING, files, reader) ?? (this.#latestOn(TOPIC) && NONE_LEFT)
  }

  touch(folders: string[]): void {
    for (const folder of folders) this.#touched.add(folder)
  }

  /** Tells the model the instructions of the folders that were just touched, unless the conversation has them. */
  async sendTouched(): Promise<void> {
    const session = this.#session
    const folders = [...this.#touched].filter(isFolder).sort()
    this.#touched.clear()
    if (folders.length === 0) return
    const disk = await this.#disk()
    for (const folder of folders) {
      const reader = this.#reader(this.#standingFiles, disk)
      const name = relative(session.cwd, folder)
      const preamble = `Follow these too, for work under ${name}/. There they win over broader ones.`
      const text = this.#present(preamble, await filesOf(folder, reader), reader)
      const topic = `${TOPIC}:${name}`
      if (text && text !== this.#latestOn(topic)) this.#deps.agent.tell({ session, topic, text, actor: ACTOR })
    }
  }

  async #disk(): Promise<PromptFiles> {
    return (await this.#deps.textReview?.acceptedFiles(this.#session.cwd)) ?? ON_DISK
  }

  #reader(seen: Iterable<string>, disk: PromptFiles): Reader {
    const session = this.#session
    const hides = async (path: string): Promise<boolean> =>
      (await this.#deps.permissions?.hides({ session, path, isInstruction: true })) ?? false
    return new Reader({ workspace: session.cwd, hides, disk, seen })
  }

  /** The text for the model, if there is any. The user hears what went into it. */
  #present(preamble: string, files: InstructionFile[], { problems }: Reader): string | undefined {
    const { maxBytes, secrets } = this.#deps
    const masked = files.map(({ name, text }) => ({ name, text: secrets.mask(text) }))
    const fitted = fit(masked, maxBytes)
    if (!this.#session.parent) this.#report(files, [...cutNotices(fitted, maxBytes), ...problems])
    return files.length > 0 ? rendered(preamble, fitted) : undefined
  }

  #report(files: InstructionFile[], troubles: string[]): void {
    if (files.length > 0) this.#tellOnce(`Loaded instructions from ${files.map(({ name }) => name).join(', ')}.`)
    for (const text of troubles) this.#tellOnce(text)
    for (const file of files) {
      const when = this.#loaded.has(file.name) ? ', and was read again' : ' since the last session'
      this.#loaded.add(file.name)
      if (!this.#deps.changes.record(this.#session.cwd, file)) continue
      this.#session.notify({ text: `${file.name} has changed${when}.`, actor: ACTOR })
    }
  }

  #tellOnce(text: string): void {
    if (!this.#told.has(text)) this.#session.notify({ text, actor: ACTOR })
    this.#told.add(text)
  }

  #latestOn(topic: string): string | undefined {
    const { messages = [] } = this.#deps.agent.request(this.#session) ?? {}
    const latest = messages.findLast(message => message.role === 'user' && message.topic === topic)
    return latest && textOf(latest.content)
  }
}

async function filesOf(folder: string, reader: Reader): Promise<InstructionFile[]> {
  const files: InstructionFile[] = []
  for (const candidates of candidatesIn(folder, reader.disk))
    files.push(...(await reader.readProjects(candidates, folder)))
  return files
}
