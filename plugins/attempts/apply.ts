import { textOf } from '../../kit/content.ts'
import type { Changes, Worktree } from '../../kit/worktree.ts'
import { STAGE } from '../../lib/stages.ts'
import { counted } from '../../lib/words.ts'
import type { Session } from '../sessions/api.ts'
import type { Tool } from '../tools/api.ts'
import { ACTOR, type Dependencies } from './dependencies.ts'

interface Winner {
  number: number
  worktree: Worktree
  changes: Changes
}

/** Gives the reason if the changes were not applied. */
export type Apply = (winner: Winner, call: { session: Session; signal: AbortSignal }) => Promise<string | undefined>

const schema = {
  name: 'apply_attempt',
  description: 'Apply the changes of the attempt that won.',
  parameters: { type: 'object', properties: { attempt: { type: 'integer' } } },
}

/** Applying is a call, so that rules, guards, approvals and rewind all see it. Its tool exists only during that call. */
export function addApplying({ tools, secrets }: Dependencies): Apply {
  const applying = new Map<Session, Tool[]>()
  tools.addSource(session => applying.get(session) ?? [])
  // After every filter, since a preset's list of tools is meant for the model.
  tools.hooks.offer.tap({ name: 'attempts', stage: STAGE.pursueGoal }, (offered, session) =>
    applying.has(session) ? [...offered.filter(({ name }) => name !== schema.name), schema] : offered,
  )

  function toolFor({ number, worktree, changes }: Winner): Tool {
    const summary = counted(changes.paths.length, 'file')
    return {
      ...schema,
      describe: async () => ({
        effect: 'write',
        summary: `attempt ${number}, ${summary}`,
        writes: worktree.targetsOf(changes),
        preview: secrets.mask(await worktree.diff(changes)),
      }),
      async run(_args, { action }) {
        await worktree.apply(changes)
        return {
          output: `Changed ${summary}.`,
          details: { summary, diff: action.preview, changedFiles: action.writes },
        }
      },
    }
  }

  return async (winner, { session, signal }) => {
    applying.set(session, [toolFor(winner)])
    const call = { session, signal, name: schema.name, arguments: { attempt: winner.number }, actor: ACTOR } as const
    const { ok, denied, content } = await tools.call(call).finally(() => applying.delete(session))
    return ok ? undefined : (denied ?? textOf(content))
  }
}
