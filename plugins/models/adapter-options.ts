import * as z from 'zod'
import { check, describeProblems } from '../../lib/schema.ts'
import type { Connection } from './api.ts'

/** The options that every built-in adapter has. */
export const COMMON_OPTIONS = {
  /** The server's own words for a reply that ended well, if dscode does not know them. */
  stopReasons: z.array(z.string()).default([]),
  /** More fields for every request, such as `temperature`. */
  body: z.record(z.string(), z.unknown()).default({}),
}

export async function readOptions<Options>(
  schema: z.ZodType<Options>,
  { id, adapter, options }: Pick<Connection, 'id' | 'adapter' | 'options'>,
): Promise<Options> {
  const checked = await check(schema, options ?? {})
  if (!checked.problems) return checked.value
  throw new Error(
    `correct models.connections.${id}.options: ${describeProblems(checked.problems)}; its adapter is ${adapter}, and each has options of its own`,
  )
}
