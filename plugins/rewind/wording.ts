import { shownName } from '../../lib/file-names.ts'

const MAX_LISTED = 20

/** Indented lines, to follow a colon. */
export function list(paths: string[]): string {
  const more = paths.length > MAX_LISTED ? [`and ${paths.length - MAX_LISTED} more`] : []
  return [...paths.slice(0, MAX_LISTED), ...more].map(line => `\n  ${shownName(line).replaceAll('\n', '\\n')}`).join('')
}
