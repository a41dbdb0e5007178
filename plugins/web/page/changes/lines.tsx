import { useSignal } from '@preact/signals'
import type { ComponentChild } from 'preact'
import { useEffect, useMemo } from 'preact/hooks'
import { startOf } from '../../../../lib/cut.ts'
import { type DiffLine, diffLines } from '../../../../lib/diff-lines.ts'
import { exact } from '../format.ts'
import { CommentBox } from './comment-box.tsx'
import { type Comment, save, writing } from './comments.ts'

const FIRST_ROWS = 400
const MORE_ROWS = 2000
const MOST_SHOWN = 2000
const MOST_QUOTED = 400
const RETURN = '␍'
const STEPS: Record<string, number> = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -20,
  PageDown: 20,
  Home: -Infinity,
  End: Infinity,
}

interface Props {
  sessionId: string
  path: string
  diff: string
  comments: Comment[]
}

/** One file's diff. It is one stop for Tab, in which the arrow keys go from line to line. */
export function Lines({ sessionId, path, diff, comments }: Props): ComponentChild {
  const rows = useMemo(() => diffLines(withReturnsMarked(diff)), [diff])
  const limit = useSignal(FIRST_ROWS)
  const visited = useSignal(0)
  const shown = useMemo(() => rows.slice(0, limit.value), [rows, limit.value])
  const placed = comments.map(comment => ({ comment, row: rowOf(comment, shown) }))
  const stop = shown[visited.value]?.number ? visited.value : 0

  // The model must be told where the line is now.
  useEffect(() => {
    for (const { comment, row } of placed) {
      if (row?.number && row.number !== comment.line) save({ ...comment, line: row.number })
    }
  }, [shown])

  function commentOn(row: DiffLine, line: number): void {
    const begun = placed.find(other => other.row === row)?.comment
    if (begun) return void document.getElementById(`comment-${begun.key}`)?.focus()
    const key = crypto.randomUUID()
    Object.assign(writing, { key, caret: 0 })
    save({ key, sessionId, path, line, isRemoved: row.kind === 'removed', quote: quoteOf(row), text: '' })
  }

  const boxes = (row?: DiffLine): ComponentChild =>
    placed
      .filter(other => other.row === row)
      .map(({ comment }) => <CommentBox key={comment.key} comment={comment} isApart={!row} />)
  return (
    <div class="lines">
      {boxes()}
      {shown.map((row, index) => {
        const { kind, number, text } = row
        return (
          <div class="line">
            <div class={kind}>
              {number !== undefined && (
                <button
                  type="button"
                  class="number"
                  tabIndex={index === stop ? 0 : -1}
                  aria-label={`Comment on ${kind === 'same' ? '' : `${kind} `}line ${number}`}
                  aria-description={quoteOf(row)}
                  onFocus={() => (visited.value = index)}
                  onKeyDown={moveFocus}
                  onClick={() => commentOn(row, number)}
                >
                  {number}
                </button>
              )}
              <span class="text">{exact(cut(text, MOST_SHOWN))}</span>
            </div>
            {boxes(row)}
          </div>
        )
      })}
      {shown.length < rows.length && (
        <button type="button" class="more" onClick={() => (limit.value += MORE_ROWS)}>
          Show more of the {rows.length} lines
        </button>
      )}
    </div>
  )
}

/** Where only some lines end in CRLF, that may be all that has changed. */
function withReturnsMarked(diff: string): string {
  const isMixed = /(^|\n)[-+ ][^\n]*(?<!\r)\n(?!\\)/.test(diff)
  return isMixed ? diff.replaceAll('\r\n', `${RETURN}\n`) : diff
}

function cut(text: string, most: number): string {
  return text.length > most ? `${startOf(text, most)}… (${text.length - most} more characters)` : text
}

function quoteOf({ text }: DiffLine): string {
  return cut(text.slice(1, text.endsWith(RETURN) ? -1 : undefined), MOST_QUOTED)
}

/** The nearest line with the same text, since a later change may have moved it. */
function rowOf({ line, isRemoved, quote }: Comment, rows: DiffLine[]): DiffLine | undefined {
  const distance = ({ number = 0 }: DiffLine): number => Math.abs(number - line)
  return rows
    .filter(row => row.number && (row.kind === 'removed') === isRemoved && quoteOf(row) === quote)
    .sort((a, b) => distance(a) - distance(b))[0]
}

function moveFocus(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  const step = STEPS[event.key]
  if (!step || event.altKey || event.ctrlKey || event.metaKey) return
  event.preventDefault()
  const numbers = [...(event.currentTarget.closest('.lines')?.querySelectorAll<HTMLElement>('.number') ?? [])]
  numbers[Math.max(0, Math.min(numbers.length - 1, numbers.indexOf(event.currentTarget) + step))]?.focus()
}
