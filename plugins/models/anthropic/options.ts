import * as z from 'zod'
import { check, describeProblems } from '../../../lib/schema.ts'
import type { Connection } from '../api.ts'

const schema = z.strictObject({
  thinking: z.enum(['auto', 'adaptive', 'budget', 'none']).default('auto'),
  cache: z.enum(['5m', '1h', 'none']).default('5m'),
  maxTokens: z.int().positive().default(32_000),
  body: z.record(z.string(), z.unknown()).default({}),
})

/** Each is described in docs/models.md. */
export type MessagesOptions = z.output<typeof schema>

export async function optionsFor({ id, options }: Connection): Promise<MessagesOptions> {
  const checked = await check(schema, options ?? {})
  if (!checked.problems) return checked.value
  throw new Error(`correct models.connections.${id}.options: ${describeProblems(checked.problems)}`)
}
