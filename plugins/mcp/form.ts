// One field of a server's form, as a question and back.
import { Ajv2020 } from 'ajv/dist/2020.js'
import formats from 'ajv-formats'
import { isRecord, recordAt } from '../../lib/records.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { QuestionOption } from '../questions/api.ts'

export type Value = string | number | boolean | string[]
type Schema = Record<string, unknown>
type Choice = QuestionOption & { value: Value | undefined }

const MOST_OPTIONS = 49
const SECRET = /pass(word|phrase|code|wd)|secret|token|(api|private|access).?key|credential|\b(pin|otp|cvv)\b|card.?n/i
const STORED = "This looks like a secret. Your answer is stored in the session's log, as you type it."

const ajv = new Ajv2020({ strict: false, logger: false })
formats.default(ajv)

export class Field {
  readonly name: string
  readonly title: string
  readonly #schema: Schema
  readonly #isRequired: boolean
  readonly #choices: Choice[]

  constructor({ name, schema, isRequired }: { name: string; schema: Schema; isRequired: boolean }) {
    this.name = name
    this.title = oneLine(String(schema.title || name), 100)
    this.#schema = schema
    this.#isRequired = isRequired
    this.#choices = choicesOf(schema)
  }

  /** How it is asked. What holds without an answer comes first, since front ends start there. */
  get input(): { kind: 'text' } | { kind: 'one' | 'several'; options: QuestionOption[] } {
    if (!this.#isList) return { kind: 'text' }
    const options = this.#choices.map(({ label }) => ({ label }))
    if (this.#schema.type === 'array') return { kind: 'several', options }
    const usual = options.filter(({ label }) => this.#valueOf(label) === this.#default)
    const none = this.#isRequired || usual.length > 0 ? [] : [{ label: '(no answer)' }]
    return { kind: 'one', options: [...usual, ...none, ...options.filter(option => !usual.includes(option))] }
  }

  get notes(): string[] {
    const { description, format, type } = this.#schema
    const { kind } = this.input
    const empty = kind === 'text' ? 'An empty answer' : 'Choosing none'
    const fallback = this.#default === undefined ? 'leaves it out' : `gives ${this.show(this.#default)}`
    const values = this.#choices.map(({ value }) => value).join(', ')
    return [
      description && oneLine(String(description), 2000),
      kind === 'text' &&
        values &&
        `${type === 'array' ? 'With commas between, any' : 'One'} of: ${oneLine(values, 4000)}`,
      kind === 'text' && !values && (format || type !== 'string') && `Format: ${format ?? type}.`,
      kind !== 'one' && (this.#default !== undefined || !this.#isRequired) && `${empty} ${fallback}.`,
      kind === 'text' && SECRET.test(`${this.name.replaceAll('_', ' ')} ${this.title} ${description ?? ''}`) && STORED,
    ].filter(note => typeof note === 'string' && note !== '') as string[]
  }

  read(answers: string[]): { value: Value | undefined; problem?: string } {
    const value = this.#parse(answers) ?? this.#default
    if (value === undefined) return { value, problem: this.#isRequired ? 'It needs an answer.' : undefined }
    if (ajv.validate(this.#schema, value)) return { value }
    return { value, problem: `${ajv.errorsText(ajv.errors?.slice(-1), { dataVar: 'The answer' })}.` }
  }

  show(value: Value): string {
    const labels = [value].flat().map(each => this.#choices.find(choice => choice.value === each)?.label ?? each)
    return oneLine(labels.join(', '), 200)
  }

  get #default(): Value | undefined {
    return this.#schema.default as Value | undefined
  }

  get #isList(): boolean {
    return this.#choices.length > 0 && this.#choices.length <= MOST_OPTIONS
  }

  #valueOf(label: string): Value | undefined {
    return this.#choices.find(choice => choice.label === label)?.value
  }

  #parse(answers: string[]): Value | undefined {
    const { type } = this.#schema
    const [first = ''] = answers
    const text = first.trim()
    if (!text) return undefined
    if (this.#isList)
      return type === 'array' ? answers.map(label => String(this.#valueOf(label))) : this.#valueOf(first)
    if (type === 'array') return text.split(/\s*,\s*/)
    return (type === 'number' || type === 'integer') && Number.isFinite(Number(text)) ? Number(text) : text
  }
}

export function fieldsOf(form: Schema): Field[] {
  const required = [form.required].flat()
  return Object.entries(recordAt(form, 'properties')).flatMap(([name, schema]) =>
    isRecord(schema) ? new Field({ name, schema, isRequired: required.includes(name) }) : [],
  )
}

function choicesOf(schema: Schema): Choice[] {
  if (schema.type === 'boolean') return [true, false].map(value => ({ label: value ? 'Yes' : 'No', value }))
  const { enum: values, enumNames, oneOf, anyOf } = schema.type === 'array' ? recordAt(schema, 'items') : schema
  const titled: Schema[] = Array.isArray(values)
    ? values.map((value, index) => ({ const: value, title: [enumNames].flat()[index] }))
    : [oneOf ?? anyOf].flat().filter(isRecord)
  const labels = titled.map(choice => oneLine(String(choice.title || choice.const), 180) || '(empty)')
  const isDistinct = new Set(labels).size === labels.length
  return titled.map((choice, index) => ({
    label: isDistinct ? String(labels[index]) : `${index + 1}. ${labels[index]}`,
    value: String(choice.const),
  }))
}
