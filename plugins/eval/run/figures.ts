import { addUsage, NO_USAGE } from '../../../kit/usage.ts'
import type { Sessions } from '../../sessions/api.ts'
import type { Trial } from '../model.ts'

type Figures = Pick<Trial, 'cost' | 'inputTokens' | 'cachedTokens' | 'outputTokens' | 'steps' | 'failedCalls'>

/** From the logs of a session and its descendants, which are whole even if their process was killed. */
export function figuresOf(sessions: Sessions, sessionId: string | undefined): Figures {
  let usage = NO_USAGE
  let steps = 0
  // A model can call a tool by any name, such as `constructor`.
  const failures = new Map<string, number>()
  for (const id of sessionId ? sessions.family(sessionId) : []) {
    for (const { type, data } of sessions.log(id).events({ types: ['usage', 'assistant', 'tool.result'] })) {
      if (type === 'usage') usage = addUsage(usage, data.usage)
      else if (type === 'assistant') steps += data.finish === 'interrupted' ? 0 : 1
      else if (!data.ok && !data.interrupted) failures.set(data.name, (failures.get(data.name) ?? 0) + 1)
    }
  }
  const { cost, inputTokens, cachedTokens, outputTokens } = usage
  const failedCalls = Object.fromEntries(failures)
  return { cost: cost ?? undefined, inputTokens, cachedTokens, outputTokens, steps, failedCalls }
}
