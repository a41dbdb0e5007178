import * as z from 'zod'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import { TEMPLATE_IDS } from './templates.ts'

const name = z.string().trim().min(1)
const effort = z.enum(['off', 'low', 'medium', 'high', 'max', 'ultra'])
const dollars = z.number().nonnegative()
const seconds = z.number().nonnegative().max(MAX_TIMER_SECONDS)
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

const connection = z.strictObject({
  template: z.enum(TEMPLATE_IDS).optional(),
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
  options: z.record(z.string(), z.unknown()).optional(),
})

export const config = z.strictObject({
  connection: name.optional(),
  model: name.optional(),
  effort: effort.optional(),
  fallback: z
    .preprocess(
      value => (typeof value === 'string' ? [value] : value),
      z.array(name.regex(/.\/./, 'must be CONNECTION/ID')),
    )
    .default([]),
  connections: z.record(z.string().regex(/^[\w.-]+$/), connection).default({}),
  retries: z.int().min(0).max(100).default(5),
  retryDelaySeconds: seconds.default(0.5),
  maxRetryWaitSeconds: seconds.default(60),
  idleSeconds: seconds.positive().default(300),
  keepAliveSeconds: seconds.positive().optional(),
})

export type Config = z.output<typeof config>
export type ConnectionConfig = z.output<typeof connection>
