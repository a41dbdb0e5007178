import * as z from 'zod'
import { DscodeError } from '../../../lib/errors.ts'
import { check, describeProblems } from '../../../lib/schema.ts'

/** Something that the page can ask for. The page takes its types from these. */
export interface Method<Input, Output> {
  /** `signal` aborts once the page no longer waits for the answer. */
  call(input: unknown, signal: AbortSignal): Promise<Output>
  /** Never set: it only carries the type. */
  input?: Input
}

export function method<Shape extends z.ZodRawShape, Output>(
  shape: Shape,
  run: (input: z.output<z.ZodObject<Shape, z.core.$strict>>, signal: AbortSignal) => Output,
): Method<z.input<z.ZodObject<Shape, z.core.$strict>>, Awaited<Output>> {
  const schema = z.strictObject(shape)
  return { call: async (input, signal): Promise<Awaited<Output>> => await run(await parse(schema, input), signal) }
}

export async function parse<Output>(schema: z.ZodType<Output>, input: unknown): Promise<Output> {
  const checked = await check(schema, input)
  if (checked.problems) throw new DscodeError('USAGE', { message: describeProblems(checked.problems) })
  return checked.value
}
