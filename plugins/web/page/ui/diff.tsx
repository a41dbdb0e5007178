import { useSignal } from '@preact/signals'
import type { ComponentChild } from 'preact'
import { useMemo } from 'preact/hooks'
import { exact } from '../format.ts'

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/

interface Row {
  kind: 'file' | 'gap' | 'added' | 'removed' | 'same' | 'note'
  text: string
  number?: number
}

/** A unified diff. Any other text shows as it is. Past `limit` rows, the rest is folded. */
export function Diff({ text, limit = Infinity }: { text: string; limit?: number }): ComponentChild {
  const rows = useMemo(() => rowsOf(text), [text])
  const isUnfolded = useSignal(false)
  const shown = isUnfolded.value ? rows : rows.slice(0, limit)
  return (
    <div class="diff">
      {shown.map(({ kind, text, number }) => (
        <div class={kind}>
          {number !== undefined && <span class="number">{number}</span>}
          <span class="text">{exact(text)}</span>
        </div>
      ))}
      {shown.length < rows.length && (
        <button type="button" onClick={() => (isUnfolded.value = true)}>
          Show all {rows.length} lines
        </button>
      )}
    </div>
  )
}

/** Lines are counted against their hunk's header, since a removed line may itself begin with dashes. */
function rowsOf(diff: string): Row[] {
  const rows: Row[] = []
  const lines = diff.replace(/\r?\n$/, '').split(/\r?\n/)
  const next = { old: 0, new: 0 }
  const end = { old: 0, new: 0 }
  for (let index = 0; index < lines.length; index++) {
    const [text = '', following = ''] = lines.slice(index, index + 2)
    const hunk = HUNK.exec(text)
    if (text.startsWith('-') && next.old < end.old) rows.push({ kind: 'removed', text, number: next.old++ })
    else if (text.startsWith('+') && next.new < end.new) rows.push({ kind: 'added', text, number: next.new++ })
    else if (text.startsWith(' ') && next.old++ < end.old) rows.push({ kind: 'same', text, number: next.new++ })
    else if (hunk) {
      Object.assign(next, { old: Number(hunk[1]), new: Number(hunk[3]) })
      Object.assign(end, { old: next.old + Number(hunk[2] ?? 1), new: next.new + Number(hunk[4] ?? 1) })
      if (rows.at(-1)?.kind !== 'file') rows.push({ kind: 'gap', text: '⋯' })
    } else if (text.startsWith('--- ') && following.startsWith('+++ ')) {
      rows.push({ kind: 'file', text: fileHeading(text, following) })
      index++
    } else if (text.startsWith('diff --git ') && following.startsWith('index ') && lines[index + 2]?.startsWith('--- '))
      index++
    else rows.push({ kind: 'note', text })
  }
  return rows
}

function fileHeading(...headers: [string, string]): string {
  const [before = '', after = ''] = headers.map(header =>
    header
      .slice(4)
      .replace(/^[ab]\//, '')
      .trimEnd(),
  )
  if (before === '/dev/null') return `${after} (new)`
  if (after === '/dev/null') return `${before} (deleted)`
  return before === after ? after : `${before} → ${after}`
}
