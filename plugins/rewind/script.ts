import { DscodeError } from '../../lib/errors.ts'
import type { Hosts } from '../hosts/api.ts'

interface ScriptOptions {
  sessionId: string
  turn?: string | undefined
  only?: string | undefined
  undo?: boolean | undefined
  yes?: boolean | undefined
}

/** Runs `/rewind` in the session's own Host, so the project's config holds and other clients see it happen. */
export async function rewindSession(hosts: Hosts, { sessionId, turn, only, undo, yes }: ScriptOptions) {
  const where = undo ? 'undo' : turn
  if (where === undefined ? yes || only : !undo && !/^(\d+|last)$/.test(where)) {
    const hint = 'Give --turn a number or "last", or give --undo.'
    throw new DscodeError('REWIND_USAGE', { message: 'It is not clear how far to go back.', hint })
  }
  const session = await hosts.open({ sessionId, leaveInbox: true })
  try {
    const result = await session.command({ line: ['/rewind', where, only, yes && '--yes'].filter(Boolean).join(' ') })
    if (!result) {
      throw new DscodeError('REWIND_OFF', { message: 'Rewind is turned off.', hint: 'Enable the "rewind" row.' })
    }
    const { text = '', diff = '', choices = [], draft } = result
    if (where === undefined) {
      const turns = choices.filter(({ line }) => /\d$/.test(line)).reverse()
      const lines = turns.map(({ label, description }) => (description ? `${label} (${description})` : label))
      const json = {
        turns: turns.map(({ label }, index) => ({ turn: index + 1, text: label.replace(/^Turn \d+: /, '') })),
      }
      return {
        json,
        text: turns.length > 0 ? [...lines, 'Choose one with --turn.'].join('\n') : 'There is no turn yet.',
      }
    }
    if (yes) return { json: { applied: true, text, draft }, text: text.replace('/rewind undo', '--undo --yes') }
    return {
      json: { applied: false, text, diff },
      text: [text, diff, 'Add --yes to do it.'].filter(Boolean).join('\n'),
    }
  } finally {
    await session.close()
  }
}
