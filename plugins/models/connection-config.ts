import * as z from 'zod'

export const name = z.string().trim().min(1)
export const effort = z.enum(['off', 'low', 'medium', 'high', 'max', 'ultra'])
const dollars = z.number().nonnegative()
const hour = z.number().min(0).max(24)

const modelInfo = z.strictObject({
  /** The model's context window, in tokens. */
  contextWindow: z.int().positive().optional(),
  /** The most tokens of one reply. */
  maxOutputTokens: z.int().positive().optional(),
  /** Whether the model takes images. */
  images: z.boolean().optional(),
  /** Whether the server reports each reply's cost, as OpenRouter does. A cost limit needs this or a `price`. */
  reportsCost: z.boolean().optional(),
  /** What the model costs, in US dollars for a million tokens. */
  price: z
    .strictObject({
      /** The price of input. */
      input: dollars,
      /** The price of input that is read from the cache. By default, that of `input`. */
      cachedInput: dollars,
      /** The price of input that is written to the cache. By default, that of `input`. */
      cacheWrite: dollars,
      /** The price of output. */
      output: dollars,
    })
    .partial()
    .optional(),
})

/** All but `template`, whose choices are themselves written in this form. */
export const connectionFields = {
  /** Its protocol: `openai_compat`, `openai_responses`, `anthropic`, or one that a plugin adds. */
  adapter: name.optional(),
  /**
   * The URL to which `/chat/completions`, `/responses` or `/v1/messages` is added. Redirects are not followed. It
   * wins over `DEEPSEEK_BASE_URL`.
   */
  baseUrl: name.optional(),
  /** The environment variable that holds the key. A key itself never goes in config. */
  apiKeyEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, 'must be the name of an environment variable, not the key itself')
    .optional(),
  /** Whether the connection works without a key. */
  keyOptional: z.boolean().optional(),
  /**
   * How it lists models. `auto` follows the adapter, `openai` and `openrouter` read `/models`, `anthropic` reads
   * `/v1/models`, and `manual` lists only the models in your config.
   */
  catalog: z.enum(['auto', 'openrouter', 'openai', 'anthropic', 'manual']).optional(),
  /** Its default model. */
  model: name.optional(),
  /** Its default effort. With none, the provider's own applies. */
  effort: effort.optional(),
  /**
   * Facts about its models, by model id. They win over the server's list and the built-in catalog. The id `*`
   * stands for every model.
   */
  models: z.record(z.string(), modelInfo).optional(),
  /** A discount outside the provider's peak hours. */
  offPeak: z
    .strictObject({
      /** Prices are multiplied by this outside `peakHours`. */
      factor: z.number().nonnegative(),
      /** The peak hours of Monday to Friday, each as `[from, to]` in UTC. */
      peakHours: z.array(z.tuple([hour, hour])),
    })
    .optional(),
  /** Whether its server runs web searches. By default, DeepSeek's and Anthropic's do. */
  search: z.boolean().optional(),
  /** The switches of its adapter. Each adapter has its own. */
  options: z.record(z.string(), z.unknown()).optional(),
}

export type ConnectionConfig = z.output<z.ZodObject<typeof connectionFields>> & { template?: string }
