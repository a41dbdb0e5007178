import { messageOf } from '../../lib/errors.ts'
import type { LanguageServer } from '../../lib/language-servers.ts'
import type { Checked, Problem } from '../../lib/problems.ts'
import { sourceText } from '../../lib/source-text.ts'
import { TIMED_OUT, unlessAborted, within } from '../../lib/time.ts'
import type { RunningProcess } from '../processes/api.ts'
import { Client } from './client.ts'
import { connect } from './connection.ts'
import { ProjectFiles, packagesStamp } from './files.ts'

/** The files that a server is kept to, and so those in which a change elsewhere is seen to cause errors. */
export const MAX_OPEN = 12
/** A large project takes long to load. A server that is silent for longer has hung. */
const HUNG_SECONDS = 90
/** Its first answer may take this many times the usual wait, since it must load the project. */
const START_FACTOR = 3
/** A server that has died mid-request shows it in several ways, of which its exit says most. */
const EXIT_MS = 300

export interface InstanceOptions {
  server: LanguageServer
  root: string
  idleSeconds: number
  start(signal: AbortSignal): Promise<RunningProcess>
  onFailure(why: string): void
}

/** One running server, kept in step with the disk. Its jobs take turns. */
export class Instance {
  readonly server: LanguageServer
  readonly files: ProjectFiles
  readonly #options: InstanceOptions
  readonly #packages: string
  readonly #lifetime = new AbortController()
  readonly #process: Promise<RunningProcess>
  readonly #client: Promise<Client>
  /** The latest comes last. `problems` is dropped whenever anything changes. */
  readonly #open = new Map<string, { text: string; problems?: Problem[] }>()
  #turn: Promise<unknown> = Promise.resolve()
  #idle: NodeJS.Timeout | undefined
  #jobs = 0
  #isLate = false
  #hasAnswered = false

  constructor(options: InstanceOptions) {
    const { server, root } = options
    this.#options = options
    this.server = server
    this.files = new ProjectFiles(root, server)
    this.files.changes()
    this.#packages = packagesStamp(root)
    this.#process = options.start(this.#lifetime.signal)
    this.#client = this.#process.then(async running => {
      const rpc = connect(running, why => this.#fail(why))
      this.#lifetime.signal.addEventListener('abort', () => rpc.dispose())
      const client = new Client(rpc, server, root)
      await client.initialize()
      return client
    })
    this.#client.catch(() => {})
  }

  get isAlive(): boolean {
    return !this.#lifetime.signal.aborted
  }

  /** False too once packages have changed, since servers remember which imports failed. */
  get isUsable(): boolean {
    return this.isAlive && this.#packages === packagesStamp(this.#options.root)
  }

  get isBusy(): boolean {
    return this.#jobs > 0
  }

  /** The errors of these files, and of the others that are open, as they are on disk. */
  check(paths: string[], seconds: number): Promise<Map<string, Checked>> {
    // One slow answer must not make every later call wait too.
    if (this.#isLate) return Promise.reject(new Error('is still busy'))
    return this.run(this.#hasAnswered ? seconds : seconds * START_FACTOR, paths, async client => {
      const checking = [...this.#open].map(async ([path, file]) => {
        file.problems ??= await client.errorsOf(path)
        return [path, { text: file.text, problems: file.problems }] as const
      })
      return new Map(await Promise.all(checking))
    })
  }

  /** Runs a job once the server knows the disk's state, with `paths` open. It rejects with a clause about the server. */
  async run<T>(seconds: number, paths: string[], job: (client: Client) => Promise<T>): Promise<T> {
    this.#jobs++
    clearTimeout(this.#idle)
    const running = this.#turn.then(() => this.#guarded(paths, job))
    this.#turn = running.catch(() => {}).then(() => this.#afterJob())
    const result = await within(seconds * 1000, running)
    if (result !== TIMED_OUT) return result
    this.#isLate = true
    throw new Error(`did not answer within ${seconds} s`)
  }

  isOpen(path: string): boolean {
    return this.#open.has(path)
  }

  async stop(why = 'was stopped'): Promise<void> {
    clearTimeout(this.#idle)
    this.#lifetime.abort(new Error(why))
    await this.#process.then(running => running.kill()).catch(() => {})
  }

  async #guarded<T>(paths: string[], job: (client: Client) => Promise<T>): Promise<T> {
    const { signal } = this.#lifetime
    const hung = setTimeout(() => this.#fail(`did not answer for ${HUNG_SECONDS} s`), HUNG_SECONDS * 1000).unref()
    try {
      const work = this.#client.then(client => this.#catchUp(client, paths).then(() => job(client)))
      return await unlessAborted(signal, work)
    } catch (error) {
      await unlessAborted(signal, new Promise(done => setTimeout(done, EXIT_MS))).catch(() => {})
      this.#fail(`failed (${messageOf(error)})`)
      throw signal.reason
    } finally {
      clearTimeout(hung)
    }
  }

  async #catchUp(client: Client, paths: string[]): Promise<void> {
    const changes = this.files.changes()
    const wanted = [...[...this.#open.keys()].filter(path => !paths.includes(path)), ...paths]
    const texts = wanted.map(path => [path, sourceText(path)] as const).filter(([, text]) => text !== undefined)
    const kept = new Map(texts.slice(-MAX_OPEN))
    const earlier = new Map(this.#open)
    const isSame = changes.length === 0 && [...earlier].every(([path, { text }]) => text === kept.get(path))
    for (const path of earlier.keys()) if (!kept.has(path)) client.close(path)
    this.#open.clear()
    for (const [path, text = ''] of kept) {
      client.setText(path, text)
      this.#open.set(path, (isSame && earlier.get(path)) || { text })
    }
    await client.filesChanged(changes)
  }

  #afterJob(): void {
    this.#hasAnswered = true
    if (--this.#jobs > 0 || !this.isAlive) return
    this.#isLate = false
    this.#idle = setTimeout(() => void this.stop(), this.#options.idleSeconds * 1000).unref()
  }

  #fail(why: string): void {
    if (!this.isAlive) return
    void this.stop(why)
    this.#options.onFailure(why)
  }
}
