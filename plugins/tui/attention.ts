import { basename } from 'node:path'
import type { Conversation } from '../../client/conversation.ts'
import type { Snapshot } from '../agent/api.ts'
import type { TuiConfig } from './config.ts'
import { noticeCode } from './terminal/signals.ts'
import type { Terminal } from './terminal/terminal.ts'

/** Calls the user back when a turn ends or a question waits, and keeps the window's title. */
export class Attention {
  readonly #terminal: Terminal
  readonly #config: Pick<TuiConfig, 'notify' | 'title'>
  #last: { conversation?: Conversation; isWorking?: boolean; waitingId?: string } = {}

  constructor(terminal: Terminal, config: Pick<TuiConfig, 'notify' | 'title'>) {
    this.#terminal = terminal
    this.#config = config
  }

  follow(conversation: Conversation): void {
    const { snapshot, isWorking } = conversation
    if (!snapshot) return
    const waiting = whatWaits(snapshot)
    const name = snapshot.facts.title || basename(snapshot.cwd)
    const last = this.#last
    this.#last = { conversation, isWorking, waitingId: waiting?.id }
    const state = waiting ? 'Waiting for you: ' : isWorking ? 'Working: ' : ''
    if (this.#config.title) this.#terminal.setTitle(`${state}${name} · dscode`)
    if (conversation !== last.conversation) return
    if (waiting && waiting.id !== last.waitingId) this.#call(`${waiting.text} (${name})`)
    else if (last.isWorking && !isWorking) this.#call(`${endingOf(conversation)} (${name})`)
  }

  #call(text: string): void {
    const { notify } = this.#config
    if (notify === 'always' || (notify === 'away' && this.#terminal.isUserAway)) this.#terminal.write(noticeCode(text))
  }
}

function whatWaits({ approvals: [approval], facts }: Snapshot): { id: string; text: string } | undefined {
  const [question] = facts.questions ?? []
  if (approval) return { id: approval.id, text: approval.title ?? `${approval.tool} needs your approval` }
  return question && { id: question.id, text: question.title }
}

function endingOf({ transcript }: Conversation): string {
  const last = transcript.items.findLast(({ kind }) => kind === 'ending' || kind === 'user' || kind === 'command')
  return last?.kind === 'ending' ? 'The turn ended early' : 'Finished'
}
