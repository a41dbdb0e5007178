import { createHash } from 'node:crypto'
import { isRecord } from '../../lib/records.ts'
import type { CallPart, ToolSchema } from '../models/api.ts'
import { invalid } from './errors.ts'
import type { DeclaredTool, ResponsesRequest } from './request.ts'

interface ToolName {
  name: string
  namespace?: string | null
}

const MAX_NAME = 64

/** The one word by which the model knows a tool. It depends on nothing else, so past calls keep their names. */
export function flatName({ name, namespace }: ToolName): string {
  const whole = namespace ? `${namespace}__${name}` : name
  const safe = whole.replace(/[^\w-]/g, '_')
  if (safe === whole && whole.length <= MAX_NAME) return whole
  return `${createHash('sha256').update(whole).digest('hex').slice(0, 8)}_${safe.slice(9 - MAX_NAME)}`
}

/** A request's tools as plain functions, and the way back from a call of one. Hosted tools are left out. */
export class Toolbox {
  readonly schemas: ToolSchema[] = []
  readonly #origins = new Map<string, ToolName & { isCustom: boolean }>()

  constructor(tools: ResponsesRequest['tools']) {
    for (const tool of tools ?? []) {
      if (tool.type !== 'namespace') this.#add(tool)
      else for (const inner of tool.tools ?? []) this.#add(inner, tool.name ?? undefined)
    }
  }

  /** The output item for a call. An unknown name is passed on, for the client to tell the model. */
  itemFor(call: CallPart): { type: string; [field: string]: unknown } {
    const { isCustom, ...name } = this.#origins.get(call.name) ?? { name: call.name, isCustom: false }
    if (isCustom) return { type: 'custom_tool_call', call_id: call.id, ...name, input: freeformInput(call) }
    return { type: 'function_call', call_id: call.id, ...name, arguments: call.arguments }
  }

  #add(tool: DeclaredTool, namespace?: string): void {
    const isCustom = tool.type === 'custom'
    if (!isCustom && tool.type !== 'function') return
    if (!tool.name) throw invalid(`A ${tool.type} tool needs a name.`)
    const name = flatName({ name: tool.name, namespace })
    if (this.#origins.has(name)) throw invalid(`Two tools are both called ${name}.`)
    this.#origins.set(name, { name: tool.name, namespace, isCustom })
    const parameters = isCustom ? freeformSchema(tool) : { type: 'object', properties: {}, ...tool.parameters }
    this.schemas.push({ name, description: tool.description ?? '', parameters })
  }
}

function freeformSchema({ format }: DeclaredTool): ToolSchema['parameters'] {
  const grammar = format?.definition ? `, in this ${format.syntax ?? ''} grammar:\n${format.definition}` : '.'
  const input = { type: 'string', description: `The tool's whole freeform input${grammar}` }
  return { type: 'object', properties: { input }, required: ['input'], additionalProperties: false }
}

/** A model that reads "freeform" in a description may leave the JSON out, or choose its own name for the field. */
function freeformInput(call: CallPart): string {
  try {
    const parsed: unknown = JSON.parse(call.arguments)
    const values = isRecord(parsed) ? ('input' in parsed ? [parsed.input] : Object.values(parsed)) : [parsed]
    return values.length === 1 && typeof values[0] === 'string' ? values[0] : call.arguments
  } catch {
    return call.arguments
  }
}
