import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Worktree } from '../../kit/worktree.ts'
import { messageOf } from '../../lib/errors.ts'
import { untrusted } from '../../lib/untrusted.ts'
import type { Session } from '../sessions/api.ts'
import type { Dependencies } from './dependencies.ts'
import type { Outcome } from './worker.ts'

const MAX_SHOWN = 12_000
export const ENDINGS = { done: 'has finished', failed: 'has failed', stopped: 'was stopped' }

/** What a parent is told of a child's work. A worktree that holds none of it is removed. */
export async function reportOn(
  deps: Dependencies,
  options: { parent: Session; name: string; outcome: Outcome },
): Promise<string> {
  const { parent, name, outcome } = options

  function quote(raw: string, extension: string): string {
    const text = deps.secrets.mask(raw)
    const shown = untrusted({ source: `sub-agent ${name}`, text: text.slice(0, MAX_SHOWN) })
    if (text.length <= MAX_SHOWN) return shown
    const folder = deps.tools.outputFolder(parent.id)
    const file = join(folder, `agent-${name}-${Date.now()}.${extension}`)
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    writeFileSync(file, text)
    return `${shown}\nThat is only the start. The whole is in ${file}.`
  }

  async function aboutWorktree(): Promise<string> {
    const worktree = Worktree.find(deps, parent, name)
    if (!worktree) return ''
    const changes = await worktree.changes()
    if (changes.paths.length > 0) {
      const diff = quote(await worktree.diff(changes), 'diff')
      return `Its changes are in its worktree, and not in the project until you apply them with the agents tool:\n${diff}`
    }
    if (changes.hasRepositories || worktree.hasCommits) {
      return `It left no diff, but its worktree has commits or repositories of its own, so it is kept: ${worktree.cwd}`
    }
    const ignored = await worktree.ignoredWork()
    if (ignored.length > 0) {
      const names = quote(ignored.join('\n'), 'txt')
      return `It left only files that git ignores, which cannot be applied. They are kept in ${worktree.cwd}:\n${names}`
    }
    await worktree.remove()
    return 'It changed no files.'
  }

  const answer = outcome.answer.trim()
  return [
    `Sub-agent "${name}" ${ENDINGS[outcome.status]}. ${deps.secrets.mask(outcome.problem ?? '')}`.trim(),
    answer && quote(answer, 'txt'),
    await aboutWorktree().catch(error => `Its worktree is kept, but its diff could not be made: ${messageOf(error)}`),
  ]
    .filter(Boolean)
    .join('\n')
}
