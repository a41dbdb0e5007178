import * as z from 'zod'
import { COMMON_OPTIONS, readOptions } from '../adapter-options.ts'
import type { Attempt } from '../api.ts'
import { wireEffort } from '../efforts.ts'
import { type Dialect, dialectOf } from './dialects.ts'

export const schema = z.strictObject({
  /**
   * How effort is sent. `effort`: as `reasoning_effort`. `deepseek`: with DeepSeek's `thinking` field, `medium` as
   * `high`, and `ultra` as `max`. `none`: not at all.
   */
  thinking: z.enum(['deepseek', 'effort', 'none']).default('effort'),
  /**
   * The values of `reasoning_effort` that the server takes. A connection's template may know better than the
   * default.
   */
  efforts: z.array(wireEffort).default(['none', 'low', 'medium', 'high']),
  /**
   * Where past reasoning is sent back. `auto`: in the field that it came in, always for DeepSeek and Kimi, and
   * between `<think>` tags for MiniMax.
   */
  reasoningField: z.enum(['auto', 'reasoning_content', 'reasoning', 'think', 'none']).default('auto'),
  /** The field that limits a reply. OpenAI's reasoning models need `max_completion_tokens`. */
  maxTokensField: z.enum(['max_tokens', 'max_completion_tokens']).default('max_tokens'),
  /** Set `false` for a server that refuses `stream_options`. */
  streamUsage: z.boolean().default(true),
  /**
   * Set `true` for a model that closes `</think>` without opening it. Otherwise its thoughts stream as text until
   * that tag.
   */
  startsInThought: z.boolean().default(false),
  /** Set `true` to accept `[DONE]` alone as the end of an answer. */
  omitsFinishReason: z.boolean().default(false),
  /** Set `true` to send the tools with strict schemas. */
  strictTools: z.boolean().default(false),
  ...COMMON_OPTIONS,
})

/** How one server departs from the usual Chat Completions. */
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
