import type { ComponentChild } from 'preact'
import { useEffect } from 'preact/hooks'
import type { AskedQuestion } from '../../../questions/api.ts'
import { call } from '../client.ts'
import { exact } from '../format.ts'
import { attempt } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { Icon } from '../ui/icon.tsx'
import { scrollsByKey } from '../ui/overflow.tsx'
import { useKept } from '../use-kept.ts'
import { afterAnswer, showFromStart } from './approval.tsx'

/** A plugin's question. It never takes the focus, so typing cannot answer it. */
export function QuestionCard({ question, sessionId }: { question: AskedQuestion; sessionId: string }): ComponentChild {
  const { id, kind, title, detail, options, draft } = question
  const values = useKept<string[]>(`answer:${sessionId}:${id}`, kind === 'text' ? [draft ?? ''] : [])
  const reply = async (values?: string[]): Promise<void> =>
    afterAnswer(await call('session.reply', { id: sessionId, question: id, values }))
  useEffect(showFromStart, [])

  function toggle(label: string, isOn: boolean): void {
    const others = kind === 'several' ? values.value.filter(value => value !== label) : []
    values.value = isOn ? [...others, label] : others
  }

  return (
    <section class="approval" aria-label="Question">
      <h2 aria-live="assertive">
        <Icon name="alert" />
        {exact(title)}
      </h2>
      <div class="question" ref={scrollsByKey}>
        {detail && <p class="muted plain">{detail}</p>}
        {draft !== undefined && (
          <div class="field">
            <textarea
              aria-label={title}
              rows={12}
              value={values.value[0]}
              onInput={event => (values.value = [event.currentTarget.value])}
            />
          </div>
        )}
        {options.map(({ label, description }) => (
          <label class="choice">
            <input
              type={kind === 'one' ? 'radio' : 'checkbox'}
              name={id}
              checked={values.value.includes(label)}
              onChange={event => toggle(label, event.currentTarget.checked)}
            />
            {exact(label)}
            <small>{description}</small>
          </label>
        ))}
      </div>
      <footer>
        {kind === 'text' && draft === undefined && (
          <input
            aria-label="Your answer"
            defaultValue={values.value[0]}
            onInput={event => (values.value = [event.currentTarget.value.trim()])}
            onKeyDown={event => event.key === 'Enter' && !event.isComposing && attempt(() => reply(values.value))}
          />
        )}
        <Button run={() => reply()}>Dismiss</Button>
        <Button kind="primary" disabled={kind === 'one' && values.value.length === 0} run={() => reply(values.value)}>
          Answer
        </Button>
      </footer>
    </section>
  )
}
