/** A hook's `if`, such as `Bash(git push *)` or `Edit(*.ts)`. */
export interface Condition {
  tool: string
  pattern?: string
}

export function parseCondition(text: string): Condition {
  const [, tool, pattern] = /^([\w-]+)(?:\((.*)\))?$/s.exec(text.trim()) ?? []
  if (!tool) throw new Error('"if" must be like Bash(git push *)')
  return { tool, pattern }
}

/**
 * Leans to yes, since the hook may be a guard: the pattern may start at any word of a command or any folder of a path,
 * and one that cannot be tried on this tool holds.
 */
export function holds({ tool, pattern }: Condition, names: string[], input: Record<string, unknown>): boolean {
  const isEdit = tool === 'Edit' && names.includes('Write')
  if (!isEdit && !names.some(name => name === tool || name.startsWith(`${tool}__`))) return false
  const subject = input.file_path ?? input.command
  if (!pattern || typeof subject !== 'string') return true
  const pieces = pattern
    .replace(/^[.~]?\/+|[ :]\*$/g, '')
    .replace(/\s+/g, ' ')
    .split(/\*\*\/|\*+/)
  const [first = ''] = pieces
  const text = subject.replace(/\s+/g, ' ')
  let at = first ? text.search(new RegExp(`(?<![\\w-])${first.replace(/[^\w ]/g, '\\$&')}`)) : 0
  for (const piece of pieces) {
    const found = at === -1 ? -1 : text.indexOf(piece, at)
    at = found === -1 ? -1 : found + piece.length
  }
  return at !== -1 && (input.file_path === undefined || text.endsWith(pieces.at(-1) ?? ''))
}
