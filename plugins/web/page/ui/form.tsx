import { useSignal } from '@preact/signals'
import type { ComponentChild } from 'preact'
import { useId } from 'preact/hooks'
import { messageOf } from '../../../../lib/errors.ts'
import { Dialog, showDialog } from './dialog.tsx'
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
  /** If it throws, the form stays open, with the reason and all that was typed. */
  submit(values: Record<NoInfer<Name>, string>): Promise<Result>
}

export function showForm<Name extends string, Result>(form: Form<Name, Result>): Promise<Result | undefined> {
  return showDialog<Result>(finish => <FormDialog {...form} finish={finish} />)
}

function FormDialog<Name extends string, Result>(
  props: Form<Name, Result> & { finish(result?: Result): void },
): ComponentChild {
  const { title, intro, action, submit, finish } = props
  const fields = Object.entries(props.fields) as [Name, Field<Name>][]
  const initial = fields.map(([name, { value, choices = {} }]) => [name, value ?? Object.keys(choices)[0] ?? ''])
  const values = useSignal<Record<Name, string>>(Object.fromEntries(initial))
  const problem = useSignal('')
  const isBusy = useSignal(false)

  async function onSubmit(event: Event): Promise<void> {
    event.preventDefault()
    if (isBusy.value) return
    isBusy.value = true
    const trimmed = Object.fromEntries(fields.map(([name]) => [name, values.value[name].trim()]))
    try {
      finish(await submit(trimmed as Record<Name, string>))
    } catch (error) {
      problem.value = messageOf(error)
    }
    isBusy.value = false
  }

  return (
    <Dialog title={title} dismiss={finish}>
      <form onSubmit={onSubmit}>
        <div class="dialog-body">
          {intro && <p class="muted">{intro}</p>}
          {fields
            .filter(([, { when }]) => when?.(values.value) ?? true)
            .map(([name, field], index) => (
              <Control
                key={name}
                field={field}
                isFirst={index === 0}
                value={values.value[name]}
                set={value => (values.value = { ...values.value, [name]: value })}
              />
            ))}
        </div>
        {problem.value && (
          <p class="callout bad" role="alert">
            {problem.value}
          </p>
        )}
        <footer>
          <button type="button" class="button" onClick={() => finish()}>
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
  set(value: string): void
}

function Control({ field, value, isFirst, set }: ControlProps): ComponentChild {
  const { label, hint, placeholder, type, choices, isRequired } = field
  const id = useId()
  const common = {
    id,
    value,
    required: isRequired,
    'data-first': isFirst || undefined,
    'aria-describedby': hint && `${id}-hint`,
    onInput: (event: { currentTarget: { value: string } }) => set(event.currentTarget.value),
  }
  const typed = { ...common, placeholder, spellcheck: false, autocomplete: 'off' }
  return (
    <div class={`field ${field.isHalf ? 'half' : ''}`}>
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
    </div>
  )
}
