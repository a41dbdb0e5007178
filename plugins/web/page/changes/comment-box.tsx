import type { ComponentChild } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { exact } from '../format.ts'
import { attempt } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { confirm } from '../ui/dialog.tsx'
import { type Comment, discard, hasText, save, send, writing } from './comments.ts'

/** A name may hold line breaks, and bytes that are no text. */
export function shownPath(path: string): string {
  return exact(path.replace(/\p{Cs}/gu, '\ufffd').replaceAll('\n', '\\n'))
}

/** `isApart`: its line is not shown above it, so it says which that is. */
export function CommentBox({ comment, isApart }: { comment: Comment; isApart?: boolean }): ComponentChild {
  const { key, sessionId, path, line, isRemoved, quote, text } = comment
  const box = useRef<HTMLDivElement>(null)
  const input = useRef<HTMLTextAreaElement>(null)
  const place = `${shownPath(path)}, ${isRemoved ? 'removed ' : ''}line ${line}`

  useLayoutEffect(() => {
    const field = input.current
    if (field && writing.key === key) {
      field.focus()
      field.selectionStart = writing.caret ?? text.length
      writing.key = undefined
    }
    return () => {
      if (field && field === document.activeElement) Object.assign(writing, { key, caret: field.selectionStart })
    }
  }, [])

  function leave(): void {
    const line = box.current?.closest('.line')?.querySelector<HTMLElement>('.number')
    ;(line ?? box.current?.closest<HTMLElement>('.changes-list'))?.focus()
  }

  async function sendIt(): Promise<void> {
    leave()
    await send(sessionId, [comment])
  }

  async function drop(): Promise<void> {
    const body = <p class="plain">{text}</p>
    if (hasText(comment) && !(await confirm({ title: 'Discard this comment?', body, yes: 'Discard', isDanger: true })))
      return
    leave()
    discard(comment)
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing) return
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey) && hasText(comment)) void attempt(sendIt)
    if (event.key !== 'Escape') return
    // Here it leaves the comment, and must not stop the turn too.
    event.preventDefault()
    event.stopPropagation()
    leave()
    if (!hasText(comment)) discard(comment)
  }

  return (
    <div class="comment" ref={box}>
      {isApart && (
        <p>
          <small>{place}</small>
          <code>{exact(quote)}</code>
        </p>
      )}
      <textarea
        ref={input}
        id={`comment-${key}`}
        rows={2}
        aria-label={`Your comment on ${place}`}
        placeholder="Tell the model what to change. Ctrl+Enter sends it."
        value={text}
        onInput={event => save({ ...comment, text: event.currentTarget.value })}
        onKeyDown={onKeyDown}
      />
      <div class="actions">
        <Button kind="quiet" run={drop}>
          Discard
        </Button>
        <Button disabled={!hasText(comment)} run={sendIt}>
          Send this comment
        </Button>
      </div>
    </div>
  )
}
