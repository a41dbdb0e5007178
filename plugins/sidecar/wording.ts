import type { Task } from './tasks.ts'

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

/** The answer, or else why there is none. */
export function outcome({ name, state, answer = '', error = '' }: Task): string {
  if (state === 'interrupted') return `The task "${name}" was interrupted. Continue it with --resume.`
  if (state === 'running') return ''
  return state === 'idle' ? answer : `The task "${name}" did not finish. ${error}`
}

export function report(task: Task): string {
  const status = table({ state: task.state, updated: new Date(task.updatedAt).toISOString() })
  return `${routeOf(task)}\n${status}\n\n${outcome(task)}`.trimEnd()
}

export function listing(tasks: Task[]): string {
  const width = Math.max(...tasks.map(({ name }) => name.length))
  const lines = tasks.map(({ name, state, profile, updatedAt }) =>
    [name.padEnd(width), state.padEnd(11), profile.padEnd(16), new Date(updatedAt).toISOString()].join('  '),
  )
  return lines.join('\n') || 'This project has no tasks.'
}
