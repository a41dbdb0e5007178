// Questions come from plugins in plain JavaScript, and replies from any client.
import * as z from 'zod'
import { DscodeError } from '../../lib/errors.ts'
import { check, describeProblems } from '../../lib/schema.ts'
import type { AskedQuestion } from './api.ts'

const text = (most: number): z.ZodString => z.string().trim().min(1).max(most)
const option = z.union([
  text(200).transform(label => ({ label })),
  z.strictObject({ label: text(200), description: z.string().max(1000).optional() }),
])
const options = z
  .array(option)
  .min(1)
  .max(50)
  .refine(list => new Set(list.map(({ label }) => label)).size === list.length, 'two have the same label')
const common = {
  title: text(200),
  detail: z.string().max(20_000).optional(),
  fallback: z.array(z.string()).default([]),
}
const question = z.discriminatedUnion('kind', [
  z.strictObject({ ...common, kind: z.enum(['one', 'several']), options }),
  z.strictObject({ ...common, kind: z.literal('text'), draft: z.string().max(1_000_000).optional() }),
])

type Wording = Omit<AskedQuestion, 'id' | 'sessionId'>

export async function checkQuestion(given: unknown): Promise<Wording & { fallback: string[] }> {
  const checked = await check(question, given)
  if (!checked.problems) return { options: [], ...checked.value }
  throw new DscodeError('QUESTION_INVALID', { message: `Cannot ask that: ${describeProblems(checked.problems)}.` })
}

/** The question with each of its texts passed through `shown`. */
export function asShown({ kind, title, detail, options, draft }: Wording, shown: (text: string) => string): Wording {
  const labels = options.map(({ label }) => shown(label))
  // Masking can make two labels alike.
  const distinct = labels.map((label, index) => (labels.indexOf(label) < index ? `${label} (${index + 1})` : label))
  return {
    kind,
    title: shown(title),
    detail: detail && shown(detail),
    draft: draft && shown(draft),
    options: options.map(({ description }, index) => ({
      label: String(distinct[index]),
      description: description && shown(description),
    })),
  }
}
