// What other agents' plan and to-do tools call these arguments, and so what models send.

import { spelled, unused } from '../../kit/synonyms.ts'
import { isRecord } from '../../lib/records.ts'
import type { Synonyms, Translate } from '../tools/api.ts'

const STEP_TEXT = ['step', 'content', 'description', 'title', 'task']
/** They only say how another agent would show the step. */
const LABELS = ['id', 'activeForm', 'priority']

function asStep(item: unknown): unknown {
  if (!isRecord(item)) return item
  const text = STEP_TEXT.find(key => key in item)
  const fields = Object.entries(item).filter(([key]) => !LABELS.includes(key))
  return Object.fromEntries(fields.map(([key, value]) => [key === text ? 'step' : key, value]))
}

const steps: Translate = value => {
  const list = spelled(value)
  if (!Array.isArray(list)) return { steps: value }
  const labels = LABELS.filter(label => list.some(item => isRecord(item) && label in item))
  return { steps: list.map(asStep), ...Object.fromEntries(labels.map(label => [label, true])) }
}

export const synonyms: Synonyms = {
  steps,
  plan: steps,
  todos: steps,
  explanation: unused,
  ...Object.fromEntries(LABELS.map(label => [label, unused])),
}
