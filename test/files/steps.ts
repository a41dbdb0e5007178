/** One scripted reply that makes all these calls, each given as `[name, arguments]`. */
export function reply(...list: [string, object][]) {
  return { calls: list.map(([name, args]) => ({ name, arguments: args })) }
}

export const read = (path: string, options = {}) => ['read', { path, ...options }]
export const write = (path: string, content: string) => ['write', { path, content }]
export const edit = (path: string, old_string: string, new_string: string) => ['edit', { path, old_string, new_string }]
export const patch = (...lines: string[]) => [
  'apply_patch',
  { input: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') },
]

/** The results in the order of the calls, since reads finish in any order. */
export function resultsOf(run) {
  const ids = run.records.filter(record => record.type === 'tool').map(record => record.id)
  return ids.map(id => run.toolResults.find(result => result.id === id))
}

/** `ok` for each call that worked, and the output of each that failed. */
export const outcomesOf = run => resultsOf(run).map(({ ok, output }) => (ok ? 'ok' : output))
