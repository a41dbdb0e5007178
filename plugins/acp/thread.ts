import { randomUUID } from 'node:crypto'
import type * as acp from '@agentclientprotocol/sdk'
import { ALL_IS_SAVED, HOST_ENDED } from '../../client/conversation.ts'
import { ATTENDED } from '../../client/prompts.ts'
import { codeOf, DscodeError } from '../../lib/errors.ts'
import { isCommandLine } from '../../lib/slash-line.ts'
import type { Ending } from '../agent/api.ts'
import type { RemoteSession } from '../hosts/api.ts'
import type { Preset } from '../permissions/api.ts'
import type { SettingChanges } from '../sessions/api.ts'
import { fenced } from './content.ts'
import type { Dependencies } from './dependencies.ts'
import { Editor, type EditorConnection } from './editor.ts'
import { EditorLink } from './editor-link.ts'
import { type Prompt, readPrompt } from './input.ts'
import { FULL_ACCESS_QUESTION } from './permission-requests.ts'
import { MODE, readPickers } from './pickers.ts'
import { ignoreLostHost } from './prompts.ts'
import { runCommand } from './slash.ts'
import { STATUS_PREFIX, Status } from './status.ts'
import { askTrust, isTrusted, isTrustSettled } from './trust.ts'

const READ_ONLY: Preset = 'read-only'
const FULL_ACCESS: Preset = 'danger-full-access'

interface Options extends EditorConnection {
  sessionId?: string
  cwd: string
  settings: SettingChanges
  overrides: SettingChanges
  replay: boolean
}

/** One session, as an editor works with it. */
export class Thread {
  readonly id: string
  readonly #deps: Dependencies
  readonly #cwd: string
  readonly #editor: Editor
  readonly #link: EditorLink
  readonly #status: Status
  #cancelling = new AbortController()
  /** A question needs a session that the editor knows, so the one about trust waits for the first prompt. */
  #owesTrustQuestion = false
  #settlingTrust: Promise<void> | undefined
  /** The preset from the command line, which an untrusted folder would refuse. */
  #presetOnceTrusted: Preset | undefined

  static async open(deps: Dependencies, options: Options): Promise<Thread> {
    const { sessionId, cwd, overrides, replay } = options
    const { permission, ...others } = options.settings
    const owesTrustQuestion = !(await isTrustSettled(deps, cwd))
    const mustWait = permission !== READ_ONLY && !isTrusted(deps, cwd)
    const session = await deps.hosts.open({
      sessionId,
      cwd,
      settings: mustWait ? others : options.settings,
      overrides,
      flags: deps.launch.hostFlags,
      ...ATTENDED,
      keepUnused: owesTrustQuestion,
    })
    const thread = new Thread(deps, options, session)
    thread.#owesTrustQuestion = owesTrustQuestion
    if (mustWait && permission) thread.#presetOnceTrusted = permission
    if (sessionId) thread.#editor.release()
    if (replay) thread.#link.replay()
    await thread.#link.connect()
    return thread
  }

  private constructor(deps: Dependencies, options: Options, session: RemoteSession) {
    const { cwd, overrides } = options
    const { sessionId } = session
    this.id = sessionId
    this.#deps = deps
    this.#cwd = cwd
    this.#editor = new Editor(options, sessionId)
    this.#status = new Status(this.#editor)
    this.#link = new EditorLink({
      sessions: deps.sessions,
      editor: this.#editor,
      cwd,
      session,
      reopen: () => deps.hosts.open({ sessionId, cwd, overrides, flags: deps.launch.hostFlags, ...ATTENDED }),
      onStatusChange: () => void this.#refresh(),
    })
  }

  /** The answer to the request that opened it. */
  async introduce(): Promise<acp.LoadSessionResponse> {
    const menus = await this.#status.refresh(await this.#link.session())
    setImmediate(() => this.#editor.release())
    return menus
  }

  async prompt(blocks: acp.ContentBlock[], request: AbortSignal): Promise<acp.StopReason> {
    const prompt = readPrompt(blocks, this.#cwd)
    const { signal } = this.#cancelling
    // The SDK also aborts a request when the editor leaves, and that must not stop the work.
    request.addEventListener('abort', () => setImmediate(() => this.#editor.hasLeft || this.cancel()))
    this.#link.openPrompts++
    try {
      const ending = await this.#run(prompt, signal)
      await this.#refresh()
      return signal.aborted ? 'cancelled' : this.#stopReason(ending)
    } catch (cause) {
      if (signal.aborted) return 'cancelled'
      if (codeOf(cause) !== 'HOST_GONE') throw cause
      await this.#link.current?.disconnected
      throw new DscodeError('HOST_GONE', { message: HOST_ENDED, hint: ALL_IS_SAVED, cause })
    } finally {
      this.#link.openPrompts--
    }
  }

  /** Takes a choice from one of the editor's menus. */
  async pick({ id, value }: { id: string; value: unknown }): Promise<acp.SessionConfigOption[]> {
    if (id.startsWith(STATUS_PREFIX))
      return (await this.#status.refresh(await this.#link.session())).configOptions ?? []
    const picker = (await readPickers(await this.#link.session())).find(picker => picker.id === id)
    if (!picker) throw new DscodeError('USAGE', { message: `There is no option "${id}".` })
    const choice = picker.choices.find(({ label }) => label === value)
    if (!choice) {
      const hint = `Choose one of ${picker.choices.map(({ label }) => label).join(', ')}.`
      throw new DscodeError('USAGE', { message: `There is no ${id} "${value}".`, hint })
    }
    try {
      if (id === MODE) await this.#setPreset(choice.label as Preset)
      else await (await this.#link.session()).command({ line: choice.line })
    } catch (error) {
      // The editor's menu may already show the choice that did not take.
      await this.#refresh({ again: true })
      throw error
    }
    return (await this.#status.refresh(await this.#link.session())).configOptions ?? []
  }

  async cancel(): Promise<void> {
    this.#cancelling.abort()
    this.#cancelling = new AbortController()
    await this.#link.stop().catch(ignoreLostHost)
  }

  leave(): Promise<void> {
    this.#cancelling.abort()
    return this.#link.close()
  }

  async #run({ text, attachments }: Prompt, signal: AbortSignal): Promise<Ending | undefined> {
    if (this.#owesTrustQuestion || this.#settlingTrust) await this.#settleTrust(signal)
    const session = await this.#link.session()
    const { position, working } = await session.snapshot()
    signal.throwIfAborted()
    if (isCommandLine(text)) {
      await runCommand(text, { link: this.#link, editor: this.#editor, signal })
      // A command does not wait for work that it did not start.
      if (working) return undefined
    } else {
      const key = randomUUID()
      this.#link.narrator.ownMessages.add(key)
      await session.send({ key, content: text ? [{ type: 'text', text }, ...attachments] : attachments })
    }
    return this.#link.finish(session, position)
  }

  #stopReason({ reason, message }: Ending = { reason: 'completed' }): acp.StopReason {
    if (reason === 'error' || reason === 'interrupted') throw new Error(message ?? 'The turn was interrupted.')
    if (message) this.#editor.say(fenced(message))
    // A blocked turn is no `refusal`, for which an editor drops the prompt from its transcript.
    return reason === 'aborted' ? 'cancelled' : reason === 'max-tokens' ? 'max_tokens' : 'end_turn'
  }

  async #setPreset(permission: Preset): Promise<void> {
    const { signal } = this.#cancelling
    this.#presetOnceTrusted = undefined
    if (permission !== READ_ONLY && !isTrusted(this.#deps, this.#cwd)) {
      await this.#settleTrust(signal)
      if (!isTrusted(this.#deps, this.#cwd)) throw new Error(`The ${permission} mode needs a trusted folder.`)
    }
    if (permission === FULL_ACCESS && !(await this.#editor.ask(FULL_ACCESS_QUESTION, signal))) {
      throw new Error('Full access was not confirmed, so the mode stays as it was.')
    }
    await (await this.#link.session()).configure({ permission })
  }

  #settleTrust(signal: AbortSignal): Promise<void> {
    this.#settlingTrust ??= this.#askTrust(signal).finally(() => {
      this.#settlingTrust = undefined
    })
    return this.#settlingTrust
  }

  async #askTrust(signal: AbortSignal): Promise<void> {
    const answer = await askTrust(this.#deps, { workspace: this.#cwd, editor: this.#editor, signal })
    this.#owesTrustQuestion = answer === undefined
    if (!answer) return
    if (!(await this.#link.leaveHost())) {
      this.#editor.say("This session is in use, so the project's own config and code load when it is next opened.")
    }
    const session = await this.#link.session()
    if (this.#presetOnceTrusted) await session.configure({ permission: this.#presetOnceTrusted })
    await this.#refresh()
  }

  async #refresh(options?: { again: boolean }): Promise<void> {
    const { current } = this.#link
    if (current) await this.#status.refresh(current, options).catch(ignoreLostHost)
  }
}
