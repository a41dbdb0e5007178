import type { LoadSessionResponse, SessionConfigOption, SessionUpdate } from '@agentclientprotocol/sdk'
import type { SessionClient } from '../agent/api.ts'
import type {} from '../compaction/api.ts'
import type { StatusField } from '../status/api.ts'
import type { Editor } from './editor.ts'
import { configOptionsOf, modesOf, readPickers } from './pickers.ts'

export const STATUS_PREFIX = 'status:'

/** The protocol has no status line, but editors show a menu's choice all the time. So a field is a menu of one. */
function asMenu({ label, text, hidesLabel }: StatusField): SessionConfigOption {
  const options = [{ value: text, name: hidesLabel ? text : `${label}: ${text}` }]
  return { id: STATUS_PREFIX + label, name: label, type: 'select', currentValue: text, options }
}

/** What the editor shows beside the transcript: menus, commands, the title and how full the context is. */
export class Status {
  readonly #editor: Editor
  readonly #sent = new Map<string, string>()

  constructor(editor: Editor) {
    this.#editor = editor
  }

  /** Sends what has changed, or with `again` all of it. */
  async refresh(session: SessionClient, { again = false } = {}): Promise<LoadSessionResponse> {
    const [pickers, commands, { facts }] = await Promise.all([
      readPickers(session),
      session.commands(),
      session.snapshot(),
    ])
    if (again) this.#sent.clear()
    const [modes, configOptions] = [
      modesOf(pickers),
      [...configOptionsOf(pickers), ...(facts.status ?? []).map(asMenu)],
    ]
    const availableCommands = commands.map(({ name, description, usage }) => ({
      name,
      description,
      input: usage ? { hint: usage } : undefined,
    }))
    const { title, context } = facts
    this.#send({ sessionUpdate: 'available_commands_update', availableCommands })
    this.#send({ sessionUpdate: 'config_option_update', configOptions })
    if (modes) this.#send({ sessionUpdate: 'current_mode_update', currentModeId: modes.currentModeId })
    if (title) this.#send({ sessionUpdate: 'session_info_update', title })
    if (context?.limit) this.#send({ sessionUpdate: 'usage_update', used: context.used, size: context.limit })
    return { modes, configOptions }
  }

  #send(update: SessionUpdate): void {
    const text = JSON.stringify(update)
    if (this.#sent.get(update.sessionUpdate) !== text) this.#editor.update(update)
    this.#sent.set(update.sessionUpdate, text)
  }
}
