import { usageError } from '../../lib/errors.ts'
import { untrusted } from '../../lib/untrusted.ts'
import type { CommandContext } from '../commands/api.ts'
import type { ReviewRequest } from './api.ts'
import { ACTOR, type Dependencies } from './dependencies.ts'
import { asText } from './formats.ts'
import { review } from './review.ts'

const FLAG = /(?<=^|\s)--(base|commit)[=\s]+(\S+)/g

export async function runSlash(deps: Dependencies, { session, args, signal: own }: CommandContext): Promise<string> {
  const { agent } = deps
  const request = requestIn(args)
  return agent.exclusive(session, async stop => {
    const signal = AbortSignal.any([own, stop])
    const result = await review(deps, { ...request, session, signal }).catch(error => {
      if (!signal.aborted) throw error
    })
    if (!result) return 'The review was stopped.'
    const report = asText(result)
    // So that "mend the first one" means something.
    const text = `The user had the work reviewed, and was shown this:\n${untrusted({ source: 'review', text: report })}`
    if (result.findings.length > 0) agent.tell({ session, topic: 'review', text, actor: ACTOR })
    return report
  })
}

function requestIn(args: string): ReviewRequest {
  const focus = args.replace(FLAG, '').trim()
  if (focus.startsWith('-')) {
    throw usageError(`"${focus}" is not understood.`, 'Write /review [--base BRANCH | --commit SHA] [focus].')
  }
  return { ...Object.fromEntries(Array.from(args.matchAll(FLAG), ([, name, value]) => [name, value])), focus }
}
