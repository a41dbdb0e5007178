import { type Changes, Worktree } from '../../kit/worktree.ts'
import { shownName } from '../../lib/file-names.ts'
import { counted } from '../../lib/words.ts'
import type { Action } from '../approvals/api.ts'
import type { Session } from '../sessions/api.ts'
import type { DescribeContext, ToolContext, ToolResult } from '../tools/api.ts'
import type { ManageArgs } from './arguments.ts'
import type { Child } from './child-records.ts'
import type { RunningChildren } from './running-children.ts'

/** What each `apply` was described as, so that it writes just what was allowed. */
const described = new WeakMap<ManageArgs, { worktree: Worktree; changes: Changes }>()

export async function describe(
  running: RunningChildren,
  args: ManageArgs,
  { session }: DescribeContext,
): Promise<Action> {
  const summary = `${args.action} ${args.name ?? ''}`.trim()
  if (args.action !== 'apply') return { effect: 'session', summary }
  const worktree = worktreeOf(running, session, args.name)
  const changes = await worktree.changes()
  if (changes.paths.length === 0) throw new Error(`"${args.name}" has no changes to apply.`)
  described.set(args, { worktree, changes })
  const preview = running.deps.secrets.mask(await worktree.diff(changes))
  return { effect: 'write', summary, writes: worktree.targetsOf(changes), preview }
}

export async function run(
  running: RunningChildren,
  args: ManageArgs,
  context: ToolContext,
): Promise<string | ToolResult> {
  const { session, signal } = context
  switch (args.action) {
    case 'list':
      return listing(running, session)
    case 'wait': {
      const child = args.name ? running.named(session, args.name) : undefined
      await running.wait(session, { signal, child })
      return listing(running, session)
    }
    case 'message':
      if (!args.text?.trim()) throw new Error('A message needs text.')
      return running.message(running.named(session, args.name), args.text, context)
    case 'stop':
      return stop(running, running.named(session, args.name))
    case 'apply':
      return apply(args, context.action)
  }
}

export async function stop(running: RunningChildren, child: Child): Promise<string> {
  return (await running.stop(child)) ? `Stopped "${child.name}".` : `"${child.name}" is not working.`
}

/** The worktree of a child that is no longer changing it. */
export function worktreeOf(running: RunningChildren, parent: Session, wanted: string | undefined): Worktree {
  const { name, status } = running.named(parent, wanted)
  if (status === 'working') throw new Error(`"${name}" is still working. Wait for it, or stop it first.`)
  const worktree = Worktree.find(running.deps, parent, name)
  if (!worktree) throw new Error(`"${name}" has no worktree with changes.`)
  return worktree
}

export function listing(running: RunningChildren, parent: Session): string {
  const lines = running.deps.records.of(parent.id).map(child => {
    const { name, status, task } = child
    const isUnmerged = status !== 'working' && Worktree.find(running.deps, parent, name)
    return `${name} (${status}${isUnmerged ? ', changes not applied' : ''}): ${running.activityOf(child) ?? task}`
  })
  return lines.join('\n') || 'There are no sub-agents.'
}

async function apply(args: ManageArgs, { writes, preview }: Action): Promise<ToolResult> {
  const plan = described.get(args)
  if (!plan) throw new Error('The changes were not described, so nothing was applied.')
  const { worktree, changes } = plan
  await worktree.apply(changes)
  const now = await worktree.changes()
  const isSpent = now.paths.length === 0 && !now.hasRepositories
  if (isSpent) await worktree.remove()
  const kept = isSpent
    ? ''
    : `\nIts worktree holds more than that, such as a repository, so it is kept: ${worktree.cwd}`
  const summary = counted(changes.paths.length, 'file')
  return {
    output: `Applied the changes of "${args.name}" to:\n${shownName(changes.paths.join('\n'))}${kept}`,
    details: { summary, diff: preview, changedFiles: writes },
  }
}
