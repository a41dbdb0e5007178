import * as z from 'zod'

export const name = z.string().trim().min(1)
export const effort = z.enum(['off', 'low', 'medium', 'high', 'max', 'ultra'])
const dollars = z.number().nonnegative()
const hour = z.number().min(0).max(24)

const modelInfo = z.strictObject({
  contextWindow: z.int().positive().optional(),
  maxOutputTokens: z.int().positive().optional(),
  images: z.boolean().optional(),
  reportsCost: z.boolean().optional(),
  price: z
    .strictObject({ input: dollars, cachedInput: dollars, cacheWrite: dollars, output: dollars })
    .partial()
    .optional(),
})

/** All but `template`, whose choices are themselves written in this form. */
export const connectionFields = {
  adapter: name.optional(),
  baseUrl: name.optional(),
  apiKeyEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, 'must be the name of an environment variable, not the key itself')
    .optional(),
  keyOptional: z.boolean().optional(),
  catalog: z.enum(['auto', 'openrouter', 'openai', 'anthropic', 'manual']).optional(),
  model: name.optional(),
  effort: effort.optional(),
  models: z.record(z.string(), modelInfo).optional(),
  /** Prices are multiplied by `factor` outside these hours (UTC) of Monday to Friday. */
  offPeak: z.strictObject({ factor: z.number().nonnegative(), peakHours: z.array(z.tuple([hour, hour])) }).optional(),
  /** Whether its server runs web searches. By default, DeepSeek's and Anthropic's do. */
  search: z.boolean().optional(),
  options: z.record(z.string(), z.unknown()).optional(),
}

export type ConnectionConfig = z.output<z.ZodObject<typeof connectionFields>> & { template?: string }
