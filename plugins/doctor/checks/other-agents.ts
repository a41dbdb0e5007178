import { dirname } from 'node:path'
import { shortPath } from '../../../lib/paths.ts'
import { unusedByFolder } from '../../../lib/unused-parts.ts'
import type {} from '../../claude-settings/api.ts'
import type {} from '../../markdown-commands/api.ts'
import type {} from '../../packages/api.ts'
import type {} from '../../skills/api.ts'
import type { Check, Finding } from '../check.ts'

/** Whoever wrote one of these meant to hold the agent back. */
const RESTRAINS = /^(disallowed-?tools|hooks|sandbox)$/i

/** What is not used of Claude Code's settings, of Markdown commands and of skills. */
export const otherAgents: Check = async ({ host, start }) => {
  // First, so that added plugins' skills are among the rest.
  await start('packages')
  const settings = await (await start('claudeSettings')).inspect()
  const commands = await (await start('markdownCommands')).inspect()
  const skills = (await (await start('skills')).list()).filter(({ state }) => state === 'enabled')
  const unused = [
    ...settings.map(({ file, unused, unusedInExec }) => ({ file, parts: [...unused, ...unusedInExec] })),
    ...commands.unused,
    ...unusedByFolder(skills.map(({ folder, unused }) => ({ folder: dirname(folder), unused }))),
  ]
  const warning = (message: string, fix: string): Finding => ({ status: 'warning', message, fix })
  const SAY_IT = "Correct it, or say it with dscode's own rules (docs/security.md)."
  return [
    ...settings.flatMap(({ warnings }) => warnings.map(message => warning(message, SAY_IT))),
    ...commands.problems.map(message => warning(message, 'Correct the file, or remove it.')),
    ...unused.flatMap(({ file, parts }): Finding[] => {
      if (parts.length === 0) return []
      const message = `Not used from ${shortPath(file, host.workspace)}: ${parts.join(', ')}.`
      const restraints = parts.filter(part => RESTRAINS.test(part))
      const fix = `If you rely on ${restraints.join(' or ')}, say it with dscode's own rules (docs/security.md).`
      return [restraints.length > 0 ? warning(message, fix) : { status: 'ok', message }]
    }),
  ]
}

/**
 * Only a session has all the commands, and so knows which names are taken. This check comes after the others:
 * a service that started after `unused` would use up notices that are meant for a session.
 */
export const takenNames: Check = async ({ host, start }) => {
  const { files = [] } = await (await start('markdownCommands')).inspect()
  if (files.length === 0) return []
  const unused = await start('unused')
  return files.flatMap(file =>
    (unused.recall?.(file) ?? []).map(
      (part): Finding => ({ status: 'ok', message: `Not used from ${shortPath(file, host.workspace)}: ${part}.` }),
    ),
  )
}
