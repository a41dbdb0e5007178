import { usageError } from '../../lib/errors.ts'
import type { CommandResult } from '../commands/api.ts'
import type { Notes } from './api.ts'
import { forget, history, list, revert, show, standing, type Target } from './manage.ts'
import { firstLine } from './summary.ts'

const FORM = /^(show|history|revert|forget)\s+(?:(project|user)\s*:\s*)?(\S+)(?:\s+(\d+))?$/

export function runSlash(notes: Notes, args: string): string | CommandResult {
  if (args === 'list') return list(notes, {}).text
  if (args === '') return pick(notes)
  const [, action, scope, name, number] = FORM.exec(args) ?? []
  if (!name) {
    const message = 'Write /memory, or /memory show|history|revert|forget [user:]NAME [VERSION].'
    throw usageError(message, 'To change a note, run: dscode memory edit NAME')
  }
  const target = { name, scope } as Target
  const version = number === undefined ? undefined : Number(number)
  if (action === 'show') return show(notes, target, version).text
  if (action === 'revert') return revert(notes, target, version).text
  return (action === 'history' ? history(notes, target) : forget(notes, target)).text
}

function pick(notes: Notes): string | CommandResult {
  const choices = notes.list().map(note => ({
    label: note.name,
    description: `${firstLine(note.content)} (${standing(note)})`,
    line: `/memory show ${note.scope}:${note.name}`,
  }))
  return choices.length > 0 ? { choices } : list(notes, {}).text
}
