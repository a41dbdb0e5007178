import { isNestingError, isTooDeep, nestingError, parseShallowJson } from '../../lib/nesting.ts'
import { isRecord, recordAt } from '../../lib/records.ts'
import { isSchema, type JsonSchema, type Schema } from '../../lib/schema.ts'
import type { Action } from '../approvals/api.ts'
import type { ToolSchema } from '../models/api.ts'
import type { Alias, DescribeContext, Tool } from './api.ts'
import { ArgumentReader, type ReadArguments } from './arguments.ts'
import { checkNumbers } from './numbers.ts'

const EFFECTS = ['read', 'session', 'write', 'execute', 'network']
/** A command is parsed and judged in one go, during which nothing else runs. */
const MAX_COMMAND_CHARACTERS = 500_000

/** A tool that has been checked, with what the model sees of it. */
export class RegisteredTool<Kind extends Tool<unknown> | Alias<unknown> = Tool<unknown> | Alias<unknown>> {
  readonly tool: Kind
  readonly schema: ToolSchema
  readonly #parameters: JsonSchema
  #reader: ArgumentReader | undefined

  constructor(tool: Kind) {
    const { name, description = '', parameters = { type: 'object', properties: {} } } = tool
    const reject = (problem: string): never => {
      throw new Error(`the tool "${name}" ${problem}`)
    }
    if (typeof name !== 'string' || !/^[\w-]{1,64}$/.test(name))
      reject('needs a name of 1 to 64 of a-z, A-Z, 0-9, _ and -')
    const { run, effect, standsFor }: Partial<Tool<unknown> & Alias<unknown>> = tool
    if (typeof (run ?? standsFor) !== 'function') reject('needs a run function')
    if (effect && !EFFECTS.includes(effect)) reject(`needs one of these effects: ${EFFECTS.join(', ')}`)
    const jsonSchema = isSchema(parameters) ? toJsonSchema(parameters) : parameters
    if (jsonSchema?.type !== 'object') reject('needs parameters that are a JSON Schema or zod 4 schema of an object')
    this.tool = tool
    this.#parameters = { ...jsonSchema }
    this.schema = { name, description, parameters: withoutProperties(this.#parameters, tool.unlisted) }
  }

  readArguments(given: Record<string, unknown>): Promise<ReadArguments> {
    this.#reader ??= new ArgumentReader(this.tool, this.#parameters)
    return this.#reader.read(given)
  }

  canRun(): this is RunnableTool {
    return 'run' in this.tool
  }

  async describe(this: RunnableTool, args: unknown, context: DescribeContext): Promise<Action> {
    const described: Partial<Action> = (await this.tool.describe?.(args, context)) ?? {}
    if ((described.command?.length ?? 0) > MAX_COMMAND_CHARACTERS) {
      const fix = 'Write long text to a file, and name that file in the command.'
      throw new Error(`The command is over ${MAX_COMMAND_CHARACTERS} characters long, so it did not run. ${fix}`)
    }
    const effect = described.effect ?? this.tool.effect ?? 'execute'
    // Whoever approves must see all of the call, and a tool that describes nothing has only its arguments to show.
    const fallback = this.tool.describe ? {} : { summary: JSON.stringify(args), preview: JSON.stringify(args, null, 2) }
    return { ...fallback, ...described, effect: EFFECTS.includes(effect) ? effect : 'execute' }
  }
}

export type RunnableTool = RegisteredTool<Tool<unknown>>

function withoutProperties(schema: JsonSchema, names: string[] | undefined): JsonSchema {
  if (!names) return schema
  const kept = Object.entries(recordAt(schema, 'properties')).filter(([name]) => !names.includes(name))
  return { ...schema, properties: Object.fromEntries(kept) }
}

/** Without what zod adds that tells the model nothing, since every request carries it. */
function toJsonSchema(schema: Schema): JsonSchema | undefined {
  const full = schema['~standard'].jsonSchema?.input({ target: 'draft-2020-12' })
  if (!full) return undefined
  const isNoise = (key: string, value: unknown): boolean =>
    key === '$schema' || (typeof value === 'number' && Math.abs(value) === Number.MAX_SAFE_INTEGER)
  return JSON.parse(JSON.stringify(full, (key, value) => (isNoise(key, value) ? undefined : value)))
}

/** The arguments if they are an object, or the JSON text of one, and else what to tell the model. */
export function parseArguments(raw: unknown): Record<string, unknown> | Error {
  const source = 'Nothing ran: the JSON of the arguments'
  try {
    const decoded = (json: unknown): unknown =>
      typeof json === 'string' ? parseShallowJson(json.trim() || '{}', source) : json
    // Some models encode the object twice.
    const once = decoded(raw)
    const parsed = decoded(once)
    const json = [once, raw].find(text => typeof text === 'string')
    if (isTooDeep(parsed)) return nestingError(source)
    if (isRecord(parsed)) return (json && checkNumbers(json, parsed)) || parsed
  } catch (error) {
    if (isNestingError(error)) return error
  }
  return new Error('The arguments are not a JSON object, so nothing ran. Send the call again.')
}
