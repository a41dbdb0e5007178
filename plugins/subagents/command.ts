import { textOf } from '../../kit/content.ts'
import { Worktree } from '../../kit/worktree.ts'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import type { Choice, CommandContext, CommandResult } from '../commands/api.ts'
import type { Session } from '../sessions/api.ts'
import { MANAGE } from './arguments.ts'
import type { Child } from './child-records.ts'
import type { Dependencies } from './dependencies.ts'
import { listing, stop, worktreeOf } from './manage.ts'
import type { RunningChildren } from './running-children.ts'

const USAGE = 'Write /agents, or /agents stop, diff, apply or discard with the name of a sub-agent.'

export async function runAgents(
  deps: Dependencies,
  running: RunningChildren,
  context: CommandContext,
): Promise<string | CommandResult> {
  try {
    return await perform(deps, running, context)
  } catch (cause) {
    throw new DscodeError('USAGE', { message: messageOf(cause), cause })
  }
}

async function perform(
  deps: Dependencies,
  running: RunningChildren,
  { session, args, signal }: CommandContext,
): Promise<string | CommandResult> {
  const [action = '', name, confirmation] = args.split(/\s+/)
  const tell = (text: string): void => deps.agent.tell({ session, topic: 'user-command', text, actor: 'user' })
  switch (action) {
    case '': {
      const choices = deps.records.of(session.id).flatMap(child => choicesFor(deps, session, child))
      return { text: listing(running, session), ...(choices.length > 0 && { choices }) }
    }
    case 'stop':
      return stop(running, running.named(session, name))
    case 'diff': {
      const worktree = worktreeOf(running, session, name)
      return { text: worktree.cwd, diff: deps.secrets.mask(await worktree.diff(await worktree.changes())) }
    }
    case 'apply': {
      const call = { session, name: MANAGE, arguments: { action, name }, actor: 'user', signal } as const
      const { ok, content } = await deps.tools.call(call)
      if (!ok) throw new Error(textOf(content))
      tell(`The user applied the changes of sub-agent "${name}".`)
      return textOf(content)
    }
    case 'discard': {
      const worktree = worktreeOf(running, session, name)
      if (confirmation !== '--yes') {
        const choices = [
          { label: 'Show them', line: `/agents diff ${name}` },
          { label: 'Discard them', line: `/agents discard ${name} --yes` },
        ]
        return { text: `The changes of "${name}" would be lost for good.`, choices }
      }
      await worktree.remove()
      tell(`The user discarded the changes of sub-agent "${name}".`)
      return `Discarded the worktree of "${name}".`
    }
    default:
      throw new Error(USAGE)
  }
}

function choicesFor(deps: Dependencies, parent: Session, { name, status }: Child): Choice[] {
  const actions =
    status === 'working' ? ['stop'] : Worktree.find(deps, parent, name) ? ['diff', 'apply', 'discard'] : []
  return actions.map(action => ({ label: `${action} ${name}`, line: `/agents ${action} ${name}` }))
}
