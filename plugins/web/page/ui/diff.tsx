import { useSignal } from '@preact/signals'
import type { ComponentChild } from 'preact'
import { useMemo } from 'preact/hooks'
import { diffLines } from '../../../../lib/diff-lines.ts'
import { exact } from '../format.ts'

/** A unified diff. Any other text shows as it is. Past `limit` rows, the rest is folded. */
export function Diff({ text, limit = Infinity }: { text: string; limit?: number }): ComponentChild {
  const rows = useMemo(() => diffLines(text), [text])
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
