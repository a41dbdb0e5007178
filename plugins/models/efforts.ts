import * as z from 'zod'
import type { Effort, ModelRequest } from './api.ts'
import type { Form } from './negotiate.ts'

export const wireEffort = z.enum(['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'])
/** An effort as OpenAI's two protocols name it. */
export type WireEffort = z.output<typeof wireEffort>

const NEAREST: Record<Effort, WireEffort[]> = {
  off: ['none', 'minimal', 'low', 'medium', 'high'],
  low: ['low', 'medium', 'high'],
  medium: ['medium', 'high'],
  high: ['high'],
  max: ['max', 'xhigh', 'high'],
  ultra: ['max', 'xhigh', 'high'],
}

/**
 * A refusal of the effort or of thinking itself. Not one of past reasoning in the messages, and not OpenAI's demand for
 * its other protocol: giving up all reasoning would be no answer to that.
 */
export const EFFORT_REFUSAL =
  /^(?!.*(reasoning_content|signature|messages[.[]|input\[|\/responses)).*(effort|thinking|reasoning)/is

/** The request's effort, then the nearest ones that the server may have, and last none at all. */
export function effortForms(
  { model, effort }: ModelRequest,
  offered: readonly WireEffort[],
): Form<WireEffort | undefined>[] {
  if (!effort) return [{ value: undefined }]
  const [exact] = NEAREST[effort]
  const forms = NEAREST[effort]
    .filter(value => offered.includes(value))
    .map(value => ({ value, notice: value === exact ? undefined : effortNotice({ model, effort }, value) }))
  return [...forms, { value: undefined, notice: effortNotice({ model, effort }) }]
}

export function effortNotice({ model, effort }: Pick<ModelRequest, 'model' | 'effort'>, sent?: string): string {
  return `${model} is not sent the effort "${effort}", which it may not have: ${sent ? `it gets "${sent}"` : 'its own default applies'}.`
}
