import * as z from 'zod'
import { check, describeProblems } from '../../../lib/schema.ts'
import type { Attempt } from '../api.ts'

const schema = z.strictObject({
  thinking: z.enum(['deepseek', 'effort', 'none']).default('effort'),
  reasoningField: z.enum(['auto', 'reasoning_content', 'reasoning', 'none']).default('auto'),
  maxTokensField: z.enum(['max_tokens', 'max_completion_tokens']).default('max_tokens'),
  streamUsage: z.boolean().default(true),
  startsInThought: z.boolean().default(false),
  omitsFinishReason: z.boolean().default(false),
  strictTools: z.boolean().default(false),
  body: z.record(z.string(), z.unknown()).default({}),
})

/** How one server departs from the usual Chat Completions. Each switch is described in docs/models.md. */
export type ChatOptions = z.output<typeof schema>

export async function optionsFor({
  connection,
  request,
}: Pick<Attempt, 'connection' | 'request'>): Promise<ChatOptions> {
  const checked = await check(schema, connection.options ?? {})
  if (checked.problems) {
    throw new Error(`correct models.connections.${connection.id}.options: ${describeProblems(checked.problems)}`)
  }
  const options = request.strictTools ? { ...checked.value, strictTools: true } : checked.value
  // Gateways pass on DeepSeek's demand to have its reasoning back.
  const isDeepSeek = options.reasoningField === 'auto' && /deepseek/i.test(request.model)
  return isDeepSeek ? { ...options, reasoningField: 'reasoning_content' } : options
}
