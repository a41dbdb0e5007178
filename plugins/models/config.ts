import * as z from 'zod'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import { connectionFields, effort, name } from './connection-config.ts'
import { TEMPLATE_IDS } from './templates.ts'

const seconds = z.number().nonnegative().max(MAX_TIMER_SECONDS)
const connection = z.strictObject({
  /** The provider's template that this connection is merged over. By default, the one of the same name. */
  template: z.enum(TEMPLATE_IDS).optional(),
  ...connectionFields,
})

export const config = z.strictObject({
  /** The connection that new sessions use. A connection is a provider's address, protocol and key. */
  connection: name.optional(),
  /** The model that new sessions use, if not the connection's own. */
  model: name.optional(),
  /** How hard the model thinks in new sessions, if not as the connection says. */
  effort: effort.optional(),
  /** Models, each as `CONNECTION/ID`, that take over when the model is down or its quota is spent. */
  fallback: z
    .preprocess(
      value => (typeof value === 'string' ? [value] : value),
      z.array(name.regex(/.\/./, 'must be CONNECTION/ID')),
    )
    .default([]),
  /** Your connections, by name. */
  connections: z.record(z.string().regex(/^[\w.-]+$/), connection).default({}),
  /** How many more attempts follow a failed request. */
  retries: z.int().min(0).max(100).default(5),
  /** The first wait before a retry. It doubles, up to 10 s. A longer `Retry-After` is honoured. */
  retryDelaySeconds: seconds.default(0.5),
  /** A `Retry-After` above this fails the request at once. */
  maxRetryWaitSeconds: seconds.default(60),
  /** The longest that the server may stay silent. */
  idleSeconds: seconds.positive().default(300),
  /**
   * The longest that the server may send only keep-alive pings, as DeepSeek's queue does. By default, three times
   * `idleSeconds`.
   */
  keepAliveSeconds: seconds.positive().optional(),
})

export type Config = z.output<typeof config>
