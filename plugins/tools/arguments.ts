import { spelled } from '../../kit/synonyms.ts'
import { isTooDeep, nestingError } from '../../lib/nesting.ts'
import { isRecord, recordAt } from '../../lib/records.ts'
import {
  type Checked,
  check,
  describeProblems,
  isSchema,
  type JsonSchema,
  type Problem,
  type Schema,
} from '../../lib/schema.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { Tool } from './api.ts'
import { Conversion, type Stray } from './conversion.ts'
import { Forms } from './forms.ts'
import { hasRespeltNumber } from './numbers.ts'
import { type Translation, translate } from './translate.ts'

type Args = Record<string, unknown>
type Signature = Omit<Tool<unknown>, 'run'>

/** Keys under which a model may put all of the arguments. */
const WRAPPERS = ['arguments', 'args', 'parameters', 'params', 'input']
const MAX_NAMED = 10

export interface ReadArguments {
  /** In the tool's own names and types. */
  converted: Args
  /** What the tool's schema makes of them. */
  value: unknown
  /** For the model, on arguments that had no effect. */
  notes: string[]
}

/** From the arguments that a model sent to those that a tool takes: translate, convert, validate. */
export class ArgumentReader {
  readonly #tool: Signature
  readonly #schema: JsonSchema
  readonly #forms: Forms
  readonly #parameters: string[]
  #validator: Schema | undefined

  constructor(tool: Signature, schema: JsonSchema) {
    this.#tool = tool
    this.#schema = schema
    this.#forms = new Forms(schema)
    this.#parameters = Object.keys(recordAt(schema, 'properties'))
    this.#validator = tool.parameters && isSchema(tool.parameters) ? tool.parameters : undefined
  }

  /** Throws what to tell the model if the call cannot run. */
  async read(given: Args): Promise<ReadArguments> {
    try {
      return await this.#read(given, hasRespeltNumber(given))
    } catch (error) {
      const inner = this.#unwrapped(given)
      if (!inner) throw error
      return this.#read(inner, hasRespeltNumber(given))
    }
  }

  async #read(given: Args, keepsNumbers: boolean): Promise<ReadArguments> {
    const { name, parameters, refusesUnknown } = this.#tool
    const { args, unused, problems: untranslatable } = this.#translate(given)
    const asGiven = await this.#check(args)
    // A plain zod object strips the keys that it does not know.
    const keepsStrays = !refusesUnknown && !(parameters && isSchema(parameters))
    const conversion = new Conversion({
      forms: this.#forms,
      problems: asGiven.problems ?? [],
      keepsStrays,
      keepsNumbers,
    })
    const converted = conversion.apply(args, this.#schema)
    if (conversion.hasChanged && isTooDeep(converted)) throw nestingError('Nothing ran: the JSON of the arguments')
    const checked = conversion.hasChanged ? await this.#check(converted) : asGiven
    const { strays } = conversion
    const unknown = refusesUnknown ? strays.map(({ path }) => ({ path, message: 'unknown key' })) : []
    const refused = [...untranslatable, ...unknown]
    if (checked.problems || refused.length > 0) throw this.#refusal([...refused, ...(checked.problems ?? [])], strays)

    const isKept = ({ path }: Stray): boolean => keepsStrays || holds(checked.value, path)
    const dropped = [...unused, ...strays.filter(stray => !isKept(stray)).map(({ path }) => path.join('.'))]
    const misspelt = strays.filter(stray => stray.meant && isKept(stray)).slice(0, MAX_NAMED)
    const notes = [
      ...(dropped.length > 0 ? [`${name} does not use ${listed(dropped)}, and ran without.`] : []),
      ...misspelt.map(
        ({ path, meant }) => `${name} got ${listed([path.join('.')])} as written; its parameter is "${meant}".`,
      ),
    ]
    return { converted, value: checked.value, notes }
  }

  #translate(given: Args): Translation {
    const { synonyms } = this.#tool
    return synonyms ? translate(given, synonyms, this.#parameters) : { args: given, unused: [], problems: [] }
  }

  async #check(args: Args): Promise<Checked<unknown>> {
    this.#validator ??= (await import('../../lib/json-schema.ts')).compileJsonSchema(this.#schema, {
      validateSchema: false,
    })
    return check(this.#validator, args)
  }

  #unwrapped(given: Args): Args | undefined {
    const [key = '', ...others] = Object.keys(given)
    if (others.length > 0 || !WRAPPERS.includes(key) || this.#parameters.includes(key)) return undefined
    const inner = spelled(given[key])
    return isRecord(inner) ? inner : undefined
  }

  #refusal(problems: Problem[], strays: Stray[]): Error {
    const { name, unlisted = [] } = this.#tool
    const offered = this.#parameters.filter(parameter => !unlisted.includes(parameter))
    const hint = strays.some(({ path }) => path.length === 1) ? ` It takes: ${offered.join(', ') || 'nothing'}.` : ''
    return new Error(`Invalid arguments for ${name}: ${describeProblems(problems)}.${hint} Nothing ran.`)
  }
}

function holds(value: unknown, [step, ...rest]: string[]): boolean {
  if (step === undefined) return true
  return (
    typeof value === 'object' && value !== null && Object.hasOwn(value, step) && holds(Reflect.get(value, step), rest)
  )
}

function listed(names: string[]): string {
  const shown = names.slice(0, MAX_NAMED).map(name => JSON.stringify(oneLine(name, 60)))
  return shown.join(', ') + (names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '')
}
