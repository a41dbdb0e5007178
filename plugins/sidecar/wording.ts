import { columns } from '../../lib/columns.ts'
import type { Task } from './task.ts'

const ACCESS = {
  'workspace-write': 'Codex may write in the project',
  'read-only': 'read-only, since the project is not trusted (--trust)',
}

function table(rows: Record<string, string>): string {
  return Object.entries(rows)
    .map(([label, value]) => `${`${label}:`.padEnd(9)}${value}`)
    .join('\n')
}

export function routeOf(task: Task): string {
  return table({
    task: task.name,
    model: `${task.connection}/${task.model}`,
    effort: task.effort,
    profile: task.profile,
    project: task.project,
    access: ACCESS[task.access],
    bridge: task.bridge,
  })
}

/** Until Codex has begun a conversation, nothing holds what was asked. */
export function howToGoOn({ threadId }: Task): string {
  return threadId ? 'Continue it with --resume' : 'Give the task again, without --resume'
}

/** The answer, or else why there is none. */
export function outcome(task: Task): string {
  const { name, state, answer = '', error = '' } = task
  if (state === 'interrupted') return `The task "${name}" was interrupted. ${howToGoOn(task)}.`
  if (state === 'running') return ''
  return state === 'idle' ? answer : `The task "${name}" did not finish. ${error}`
}

export function report(task: Task): string {
  const status = table({ state: task.state, updated: new Date(task.updatedAt).toISOString() })
  return `${routeOf(task)}\n${status}\n\n${outcome(task)}`.trimEnd()
}

export function listing(tasks: Task[]): string {
  const rows = tasks.map(({ name, state, profile, updatedAt }) => [
    name,
    state,
    profile,
    new Date(updatedAt).toISOString(),
  ])
  return columns(rows) || 'This project has no tasks.'
}
