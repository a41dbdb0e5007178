import { useSignal } from '@preact/signals'
import type { ComponentChild } from 'preact'
import { useEffect, useId, useLayoutEffect, useMemo, useRef } from 'preact/hooks'
import { messageOf } from '../../../../lib/errors.ts'
import { connection, Outage, Refusal } from '../client.ts'
import { confirm, Dialog, showDialog } from './dialog.tsx'
import { Spinner } from './icon.tsx'

export interface Field<Name extends string> {
  label: string
  value?: string
  hint?: string
  placeholder?: string
  type?: 'password' | 'lines'
  /** Each label by its value. */
  choices?: Record<string, string>
  isRequired?: boolean
  /** It shares its line with a neighbour. */
  isHalf?: boolean
  /** It shows only while this holds. */
  when?(values: Record<Name, string>): boolean
}

interface Form<Name extends string, Result> {
  title: string
  intro?: string
  action: string
  fields: { [Key in Name]: Field<NoInfer<Name>> }
  /** Cancel stops its work, through `submit`'s signal. Otherwise work that has begun cannot be cancelled. */
  canStop?: boolean
  /** If it throws, the form stays open, with the reason and all that was typed. */
  submit(values: Record<NoInfer<Name>, string>, signal: AbortSignal): Promise<Result>
}

/** For `submit` to throw, as the server would. */
export function fieldError(field: string, message: string): Refusal {
  return Object.assign(new Refusal(message), { field })
}

export function showForm<Name extends string, Result>(form: Form<Name, Result>): Promise<Result | undefined> {
  return showDialog<Result>(finish => <FormDialog {...form} finish={finish} />, { staysBelow: true })
}

interface Problem {
  text: string
  /** It shows at this field, or else below them all. */
  field?: string | undefined
  isOutage?: boolean
}

function FormDialog<Name extends string, Result>(
  props: Form<Name, Result> & { finish(result?: Result): void },
): ComponentChild {
  const { title, intro, action, canStop, submit, finish } = props
  const fields = Object.entries(props.fields) as [Name, Field<Name>][]
  const initial = fields.map(
    ([name, { value, choices = {} }]) => [name, value ?? Object.keys(choices)[0] ?? ''] as const,
  )
  const values = useSignal(Object.fromEntries(initial) as Record<Name, string>)
  const problem = useSignal<Problem | undefined>(undefined)
  const isBusy = useSignal(false)
  const closed = useMemo(() => new AbortController(), [])
  const visible = fields.filter(([, { when }]) => when?.(values.value) ?? true)
  const isChanged = initial.some(([name, value]) => values.value[name] !== value)
  const isUnstoppable = isBusy.value && !canStop

  useEffect(() => {
    const askFirst = (event: Event): void => event.preventDefault()
    if (isChanged) addEventListener('beforeunload', askFirst)
    return () => removeEventListener('beforeunload', askFirst)
  }, [isChanged])

  const isOver = problem.value?.isOutage && connection.value === 'online'
  useEffect(() => {
    if (isOver) problem.value = { text: `The service is back, but may have missed this. Press ${action} again.` }
  }, [isOver])

  function cancel(): void {
    closed.abort()
    finish()
  }

  async function onEscape(): Promise<void> {
    const question = isUnstoppable
      ? { title: 'Close before it is done?', body: <p>It was sent, and closing does not undo it.</p>, yes: 'Close' }
      : { title: 'Discard what you typed?', body: <p>It has not been saved.</p>, yes: 'Discard', isDanger: true }
    if (!(isChanged || isUnstoppable) || (await confirm(question))) cancel()
  }

  async function onSubmit(event: Event): Promise<void> {
    event.preventDefault()
    if (isBusy.value) return
    isBusy.value = true
    problem.value = undefined
    const trimmed = Object.fromEntries(fields.map(([name]) => [name, values.value[name].trim()]))
    try {
      finish(await submit(trimmed as Record<Name, string>, closed.signal))
    } catch (error) {
      const field = visible.find(([name]) => error instanceof Refusal && error.field === name)?.[0]
      problem.value = { text: messageOf(error), field, isOutage: error instanceof Outage }
    }
    isBusy.value = false
  }

  return (
    <Dialog title={title} dismiss={cancel} onEscape={onEscape}>
      <form onSubmit={onSubmit}>
        <div class="dialog-body">
          {intro && <p class="muted">{intro}</p>}
          {visible.map(([name, field], index) => (
            <Control
              key={name}
              field={field}
              isFirst={index === 0}
              problem={problem.value?.field === name ? problem.value.text : undefined}
              value={values.value[name]}
              set={value => (values.value = { ...values.value, [name]: value })}
            />
          ))}
        </div>
        {problem.value && !problem.value.field && (
          <p class="callout bad" role="alert">
            {problem.value.text}
          </p>
        )}
        <footer>
          <button type="button" class="button" disabled={isUnstoppable} onClick={cancel}>
            Cancel
          </button>
          <button type="submit" class="button primary">
            {action}
            {isBusy.value && <Spinner />}
          </button>
        </footer>
      </form>
    </Dialog>
  )
}

interface ControlProps {
  field: Omit<Field<string>, 'when'>
  value: string
  isFirst: boolean
  problem: string | undefined
  set(value: string): void
}

function Control({ field, value, isFirst, problem, set }: ControlProps): ComponentChild {
  const { label, hint, placeholder, type, choices, isRequired } = field
  const id = useId()
  const element = useRef<HTMLDivElement>(null)
  useLayoutEffect(() => {
    if (!problem) return
    document.getElementById(id)?.focus()
    element.current?.scrollIntoView({ block: 'nearest' })
  }, [problem])
  const common = {
    id,
    value,
    required: isRequired,
    'data-first': isFirst || undefined,
    'aria-describedby': problem ? `${id}-problem` : hint && `${id}-hint`,
    'aria-invalid': Boolean(problem),
    onInput: (event: { currentTarget: { value: string } }) => set(event.currentTarget.value),
  }
  const typed = { ...common, placeholder, spellcheck: false, autocomplete: 'off' }
  return (
    <div ref={element} class={`field ${field.isHalf ? 'half' : ''}`}>
      <label for={id}>{label}</label>
      {choices && (
        <select {...common}>
          {Object.entries(choices).map(([choice, text]) => (
            <option value={choice}>{text}</option>
          ))}
        </select>
      )}
      {type === 'lines' && <textarea {...typed} rows={3} />}
      {type === 'password' && <input {...typed} type="password" />}
      {!choices && !type && <input {...typed} type="text" />}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
      {problem && (
        <p id={`${id}-problem`} class="callout bad" role="alert">
          {problem}
        </p>
      )}
    </div>
  )
}
