import { counted } from '../../lib/words.ts'
import type { Findings, Item } from './item.ts'

export interface Outcome {
  status: 'new' | 'copied' | 'present' | 'conflict' | 'declined' | 'needs-keys' | 'failed'
  withKeys?: boolean
  error?: string
}

const STATUSES: Record<Outcome['status'], string> = {
  new: 'New.',
  copied: 'Copied.',
  present: 'Already there.',
  conflict: 'Not copied: dscode has a different one of that name. To replace it, remove that one first.',
  declined: 'Not copied.',
  'needs-keys': 'Not copied: it works only with its keys. To copy them, add --with-keys.',
  failed: 'Failed:',
}

/** Values are JSON, so that a line break in one cannot pass for a line of ours. */
export function describeItem({ id, source, value, keys, notes }: Item): string {
  const hidden = keys.length > 0 ? [`It has keys, for which these variables stand: ${keys.join(', ')}.`] : []
  return [`${id}  (${source})`, JSON.stringify(value), ...hidden, ...notes].map(unbroken).join('\n  ')
}

export function describeOutcome({ keys }: Item, { status, withKeys, error }: Outcome): string {
  if (status !== 'copied' || keys.length === 0) return [STATUSES[status], error].filter(Boolean).join(' ')
  return withKeys ? 'Copied, with its keys.' : `Copied without its keys. Set ${keys.join(', ')}, or add --with-keys.`
}

export function summary({ outcomes, unused }: { outcomes: Outcome[]; unused: Findings['unused'] }): string {
  const count = (wanted: Outcome['status']): number => outcomes.filter(({ status }) => status === wanted).length
  const lines = [...new Set(unused.map(({ source }) => source))].flatMap(file => [
    `Not used from ${file}:`,
    ...new Set(unused.filter(({ source }) => source === file).map(({ what }) => `  ${unbroken(what)}`)),
    '',
  ])
  if (outcomes.length === 0) lines.push('Found nothing to import.')
  else if (count('new') > 0) lines.push(`Nothing was changed. Add --yes to copy ${counted(count('new'), 'new item')}.`)
  else lines.push(`Copied ${counted(count('copied'), 'item')}.`)
  return lines.join('\n')
}

function unbroken(line: string): string {
  return line.replaceAll('\n', '\\n')
}
