import { DscodeError } from '../../lib/errors.ts'
import type { CommandResult } from '../commands/api.ts'
import type { Hosts } from '../hosts/api.ts'

interface ScriptOptions {
  sessionId: string
  turn?: string | undefined
  only?: string | undefined
  undo?: boolean | undefined
  yes?: boolean | undefined
  warn(text: string): void
}

/** Runs `/rewind` in the session's own Host, so the project's config holds and other clients see it happen. */
export async function rewindSession(hosts: Hosts, { sessionId, turn, only, undo, yes, warn }: ScriptOptions) {
  const where = undo ? 'undo' : turn
  const isClear = undo || (turn === undefined ? !yes && !only : /^(\d+|last)$/.test(turn))
  if (!isClear) {
    const hint = 'Give --turn a number or "last", or give --undo.'
    throw new DscodeError('REWIND_USAGE', { message: 'It is not clear how far to go back.', hint })
  }
  const session = await hosts.open({ sessionId, leaveInbox: true })
  try {
    // Such as that a rewind which was killed has now been rolled back.
    await session.follow({
      after: session.openedAt,
      onEvent: event => event.type === 'notice' && warn(event.data.text),
    })
    const line = ['/rewind', where, only, yes && '--yes'].filter(Boolean).join(' ')
    const result = await session.command({ line, logged: yes })
    if (!result) {
      throw new DscodeError('REWIND_OFF', { message: 'Rewind is turned off.', hint: 'Enable the "rewind" row.' })
    }
    if (where === undefined) return turnList(result)
    return yes ? outcome(result) : preview(result)
  } finally {
    await session.close()
  }
}

function turnList({ choices = [] }: CommandResult) {
  const turns = choices.filter(({ line }) => /\d$/.test(line)).reverse()
  const lines = turns.map(({ label, description }) => (description ? `${label} (${description})` : label))
  const listed = turns.map(({ label }, index) => ({ turn: index + 1, text: label.replace(/^Turn \d+: /, '') }))
  const text = turns.length > 0 ? [...lines, 'Choose one with --turn.'].join('\n') : 'There is no turn yet.'
  return { json: { turns: listed }, text }
}

function preview({ text = '', diff = '' }: CommandResult) {
  return { json: { applied: false, text, diff }, text: [text, diff, 'Add --yes to do it.'].filter(Boolean).join('\n') }
}

function outcome({ text = '', draft }: CommandResult) {
  return { json: { applied: true, text, draft }, text: text.replace('/rewind undo', '--undo --yes') }
}
