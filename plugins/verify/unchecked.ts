import { existsSync } from 'node:fs'
import { relative } from 'node:path'
import { isInside } from '../../lib/real-path.ts'
import { names, programOf } from '../../lib/shell/programs.ts'
import { readCommand } from '../../lib/shell/read-command.ts'
import type { Action } from '../approvals/api.ts'
import type { Session } from '../sessions/api.ts'

const PROSE = /(?<!\/(CMakeLists|requirements[\w-]*))\.(md|markdown|txt|rst|adoc)$|\/(README|LICEN[CS]E|CHANGELOG)$/i
/** A command that writes a file with only these has changed it, and has checked nothing. */
const FILE_UTILITIES = names('cat cd chmod cp echo ln mkdir mv printf rm sed tee touch')

/** The files of code that this turn has changed since it last ran anything, from the workspace. */
export function uncheckedFiles(session: Session): string[] {
  const after = session.last({ type: 'turn.start' })?.seq
  const actions = new Map<string, Action | undefined>()
  const unchecked = new Set<string>()
  for (const { type, data } of session.events({ after, types: ['tool.call', 'tool.result'] })) {
    if (type === 'tool.call') actions.set(data.id, data.action)
    const action = actions.get(data.id)
    if (type === 'tool.call' || !action || data.denied !== undefined) continue
    const changed = data.details?.changedFiles ?? onlyWrittenBy(action)
    if (changed) for (const path of changed) unchecked.add(path)
    else if (action.effect === 'execute') unchecked.clear()
  }
  return [...unchecked]
    .filter(path => isInside(session.cwd, path) && !PROSE.test(path))
    .map(path => relative(session.cwd, path))
}

function onlyWrittenBy({ command, cwd }: Action): string[] | undefined {
  if (command === undefined || cwd === undefined) return undefined
  const { commands, writes } = readCommand(command, cwd)
  const onlyWrites = writes.length > 0 && commands.every(({ words }) => FILE_UTILITIES.has(programOf(words)))
  return onlyWrites ? writes.flatMap(({ paths }) => paths.slice(0, 1)).filter(existsSync) : undefined
}
