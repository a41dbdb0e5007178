import * as z from 'zod'
import { COMMON_OPTIONS, readOptions } from '../adapter-options.ts'
import type { Attempt } from '../api.ts'
import { wireEffort } from '../efforts.ts'
import { type Dialect, dialectOf } from './dialects.ts'

const schema = z.strictObject({
  thinking: z.enum(['deepseek', 'effort', 'none']).default('effort'),
  efforts: z.array(wireEffort).default(['none', 'low', 'medium', 'high']),
  reasoningField: z.enum(['auto', 'reasoning_content', 'reasoning', 'think', 'none']).default('auto'),
  maxTokensField: z.enum(['max_tokens', 'max_completion_tokens']).default('max_tokens'),
  streamUsage: z.boolean().default(true),
  startsInThought: z.boolean().default(false),
  omitsFinishReason: z.boolean().default(false),
  strictTools: z.boolean().default(false),
  ...COMMON_OPTIONS,
})

/** How one server departs from the usual Chat Completions. Each switch is described in docs/models.md. */
export type ChatOptions = z.output<typeof schema> & { dialect: Dialect }

export async function optionsFor({
  connection,
  request,
}: Pick<Attempt, 'connection' | 'request'>): Promise<ChatOptions> {
  const dialect = dialectOf(connection.provider, request.model)
  const own = await readOptions(schema, { ...connection, options: { ...dialect.options, ...connection.options } })
  const reasoningField = own.reasoningField === 'auto' ? fieldForModel(request.model) : own.reasoningField
  return { ...own, dialect, reasoningField, strictTools: own.strictTools || request.strictTools === true }
}

/** These models need their reasoning back, through whichever gateway they are reached. */
function fieldForModel(model: string): ChatOptions['reasoningField'] {
  if (/deepseek|^kimi-/i.test(model)) return 'reasoning_content'
  return /minimax/i.test(model) ? 'think' : 'auto'
}
