import * as z from 'zod'
import type { Effort } from '../models/api.ts'
import { invalid } from './errors.ts'

export const EFFORTS = {
  none: 'off',
  minimal: 'low',
  low: 'low',
  medium: 'medium',
  high: 'high',
  xhigh: 'high',
  max: 'max',
  ultra: 'max',
} as const satisfies Record<string, Effort>

const text = z.string().nullish()
const jsonSchema = z.record(z.string(), z.unknown()).nullish()
const content = z.union([z.string(), z.array(z.object({ type: z.string(), text, refusal: text, image_url: text }))])
const call = { call_id: z.string().min(1), name: z.string().min(1), namespace: text }

const knownItem = z.discriminatedUnion('type', [
  z.object({ type: z.literal('message'), role: z.enum(['system', 'developer', 'user', 'assistant']), content }),
  z.object({ type: z.literal('reasoning'), encrypted_content: text }),
  z.object({ type: z.literal('function_call'), ...call, arguments: z.string() }),
  z.object({ type: z.literal('custom_tool_call'), ...call, input: z.string() }),
  z.object({ type: z.literal(['function_call_output', 'custom_tool_call_output']), call_id: text, output: content }),
  z.object({ type: z.literal('other') }),
])
const KNOWN_TYPE = /^(message|reasoning|(function|custom_tool)_call(_output)?)$/

/** A message may leave its type out. Other kinds of item, such as the calls of hosted tools, are passed over. */
const item = z
  .looseObject({ type: z.string().default('message') })
  .transform((fields): unknown => (KNOWN_TYPE.test(fields.type) ? fields : { type: 'other' }))
  .pipe(knownItem)

const tool = z.object({
  type: z.string(),
  name: text,
  description: text,
  parameters: jsonSchema,
  format: z.object({ syntax: text, definition: text }).nullish(),
})

const request = z.object({
  model: z.string().min(1).optional(),
  instructions: text,
  input: z.preprocess(input => (typeof input === 'string' ? [{ role: 'user', content: input }] : input), z.array(item)),
  tools: z.array(tool.extend({ tools: z.array(tool).nullish() })).nullish(),
  tool_choice: z.unknown().optional(),
  reasoning: z.object({ effort: z.enum(Object.keys(EFFORTS) as (keyof typeof EFFORTS)[]).nullish() }).nullish(),
  text: z.object({ format: z.object({ schema: jsonSchema }).nullish() }).nullish(),
  max_output_tokens: z.int().positive().nullish(),
  stream: z.boolean().nullish(),
  previous_response_id: z.null('the bridge stores no responses, so send the whole conversation').optional(),
})

export type ResponsesRequest = z.output<typeof request>
export type InputItem = z.output<typeof knownItem>
export type Content = z.output<typeof content>
export type DeclaredTool = z.output<typeof tool>

export function parseRequest(body: unknown): ResponsesRequest {
  const { data, error } = request.safeParse(body)
  if (data) return data
  const [first] = error.issues
  throw invalid(`${first?.path.join('.') || 'The body'}: ${first?.message}`)
}
