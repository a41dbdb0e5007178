import { instructionsHiddenFrom } from '../../kit/hidden.ts'
import { unusedByFolder } from '../../lib/unused-parts.ts'
import type { SlashCommand } from '../commands/api.ts'
import type { Session } from '../sessions/api.ts'
import type { MarkdownCommands } from './api.ts'
import { ACTOR, type Dependencies } from './dependencies.ts'
import { type CommandFile, discover } from './discover.ts'

const UNTRUSTED = "This folder's commands stay off, since it is not trusted (--trust)."

const told = new WeakMap<Session, Set<string>>()

export async function offer(
  deps: Dependencies,
  { session, taken }: { session: Session; taken: string[] },
): Promise<SlashCommand[]> {
  const hides = instructionsHiddenFrom(session, deps.permissions)
  const { files, problems, isUntrusted } = await discover(deps, { workspace: session.cwd, hides })
  for (const text of isUntrusted ? [UNTRUSTED, ...problems] : problems) tellOnce(session, text)
  for (const unused of unusedByFolder(files)) deps.unused?.note(unused)

  const names = new Set(taken)
  return files.flatMap(command => {
    const free = namesOf(command).filter(name => !names.has(name))
    const offered = command.scope === 'codex' ? free : free.slice(0, 1)
    for (const name of offered) names.add(name)
    if (free[0] !== namesOf(command)[0]) {
      const instead = free[0] ? `is /${free[0]}` : 'is left out'
      deps.unused?.note({
        file: command.file,
        parts: [`the name /${namesOf(command)[0]}, which is taken, so it ${instead}`],
      })
    }
    return offered.map(
      (name): SlashCommand => ({
        name,
        description: command.description,
        usage: command.usage,
        run: async context => (await import('./expand.ts')).expand(deps, { ...command, name }, context),
      }),
    )
  })
}

export async function inspect(deps: Dependencies): ReturnType<MarkdownCommands['inspect']> {
  const { files, problems } = await discover(deps, { workspace: deps.host.workspace })
  return { unused: unusedByFolder(files), problems, files: files.map(({ file }) => file) }
}

/** Best first. A Codex prompt goes by both. */
function namesOf({ name, prefix, scope }: CommandFile): string[] {
  return scope === 'plugin' ? [`${prefix}:${name}`] : [name, `${prefix}:${name}`]
}

function tellOnce(session: Session, text: string): void {
  const texts = told.get(session) ?? new Set()
  if (!texts.has(text)) session.notify({ text, actor: ACTOR })
  told.set(session, texts.add(text))
}
