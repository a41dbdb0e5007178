// What single providers want beyond the usual Chat Completions, from each one's own docs.
import { sha256 } from '../../../lib/hash.ts'
import type { JsonSchema } from '../../../lib/schema.ts'
import { type WireEffort, wireEffort } from '../efforts.ts'
import { withTypes } from './typed-schema.ts'

export interface Dialect {
  /** Defaults for the connection's options. */
  options?: { efforts?: WireEffort[]; [option: string]: unknown }
  /** More fields for a request to this model. */
  body?(model: string): object | false
  /** The fields that turn thinking off, where no effort does. */
  thinkingOff?: object
  /** A tool's schema, in the form that it takes. */
  schema?(parameters: JsonSchema): JsonSchema
  callId?(id: string): string
  /** What a call needs in `extra_content`, if another provider made it. */
  foreignCallExtra?: object
  /** It refuses an assistant message with neither text nor calls. */
  refusesSilence?: boolean
  /** It refuses a user's message straight after a tool's result. */
  needsReplyToResults?: boolean
}

const ALL_EFFORTS: WireEffort[] = wireEffort.options
const OPENAI: Dialect = { options: { efforts: ALL_EFFORTS, maxTokensField: 'max_completion_tokens' } }
const DISABLED = { thinking: { type: 'disabled' } }
const KIMI_MODELS: Dialect = { schema: withTypes, refusesSilence: true }
const MISTRAL_MODELS: Dialect = {
  callId: id => (/^[a-z\d]{9}$/i.test(id) ? id : sha256(id).slice(0, 9)),
  refusesSilence: true,
  needsReplyToResults: true,
}

/** By the id of the provider's template. */
const DIALECTS: Record<string, Dialect> = {
  openai: OPENAI,
  azure: OPENAI,
  openrouter: {
    options: { efforts: ALL_EFFORTS },
    body: model => /^~?(anthropic|qwen|alibaba)\/|claude/.test(model) && { cache_control: { type: 'ephemeral' } },
  },
  requesty: { body: model => /claude/.test(model) && { requesty: { auto_cache: true } } },
  gemini: { foreignCallExtra: { google: { thought_signature: 'skip_thought_signature_validator' } } },
  zhipu: { thinkingOff: DISABLED },
  dashscope: { thinkingOff: { enable_thinking: false } },
  kimi: {
    options: { efforts: ['low', 'high', 'max'], reasoningField: 'reasoning_content' },
    thinkingOff: DISABLED,
    ...KIMI_MODELS,
  },
  xai: { options: { efforts: ['none', 'low', 'medium', 'high', 'xhigh'] } },
  mistral: { ...MISTRAL_MODELS, options: { efforts: ['none', 'high'], streamUsage: false } },
}

const PLAIN: Dialect = {}

/** Some rules follow a model to whichever server has it. */
export function dialectOf(provider: string | undefined, model: string): Dialect {
  const ofModel = /^(mi(ni)?|magi|dev|code)stral-/i.test(model)
    ? MISTRAL_MODELS
    : /^kimi-/i.test(model)
      ? KIMI_MODELS
      : PLAIN
  return DIALECTS[provider ?? ''] ?? ofModel
}
