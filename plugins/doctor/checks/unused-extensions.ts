import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { messageOf } from '../../../lib/errors.ts'
import { PROJECT_FILES, USER_FILE } from '../../../lib/hook-files.ts'
import { hookTableOf, isGuard, unusedOfHooks } from '../../../lib/hook-table.ts'
import { parseJsonObject } from '../../../lib/json-object.ts'
import { shortPath } from '../../../lib/paths.ts'
import { readPromptFile } from '../../../lib/prompt-file.ts'
import type {} from '../../packages/api.ts'
import type {} from '../../presets/api.ts'
import type { Check, CheckContext, Finding } from '../check.ts'
import { configuredRows } from '../rows.ts'

/** The fields of an agent file by which Claude Code would restrain it. */
const RESTRAINTS = ['hooks', 'permissionMode']

/** What is not used of hook files, added plugins and agent files. */
export const unusedExtensions: Check = async context => {
  const ids = (await configuredRows(context.host.home)).map(({ id }) => id)
  return [
    ...(await ofHooks(context)),
    ...(ids.includes('packages') ? await ofPackages(context) : []),
    ...(ids.includes('presets') ? await ofAgents(context) : []),
  ]
}

async function ofHooks({ host: { home, workspace }, start }: CheckContext): Promise<Finding[]> {
  const files = [join(home, USER_FILE), ...PROJECT_FILES.map(path => join(workspace, path))].filter(existsSync)
  const unused = files.flatMap((file): Finding[] => {
    try {
      const table = hookTableOf(parseJsonObject(readPromptFile(file), file), file)
      return listing(shortPath(file, workspace), unusedOfHooks(table))
    } catch (error) {
      return [{ status: 'warning', message: messageOf(error), fix: 'Mend it. Until then, its hooks are skipped.' }]
    }
  })
  const early = files.length > 0 ? await (await start('trust')).earlyPins?.(workspace) : undefined
  const strict = (early ?? []).map(({ path }): Finding => {
    const message = `${path} was accepted in dscode 0.1.0, so any failure of its PreToolUse hooks denies. For Claude Code's exit codes, run "dscode trust add".`
    return { status: 'ok', message }
  })
  return [...unused, ...strict]
}

async function ofPackages({ start }: CheckContext): Promise<Finding[]> {
  const packages = await (await start('packages')).list()
  return packages
    .filter(({ state }) => state !== 'disabled')
    .flatMap(({ id, unused = [], hooks }): Finding[] => {
      const others = listing(`the plugin "${id}"`, unused)
      if (!hooks || hooks.areOn) return others
      const fix = `Run "dscode plugin enable ${id}" to see and accept them.`
      return [...others, { status: 'warning', message: `The hooks of the plugin "${id}" are off.`, fix }]
    })
}

async function ofAgents({ host, start }: CheckContext): Promise<Finding[]> {
  const folders = new Map<string, Set<string>>()
  for (const { file, unused = [] } of await (await start('presets')).list()) {
    folders.set(dirname(file), new Set([...(folders.get(dirname(file)) ?? []), ...unused]))
  }
  return [...folders].flatMap(([folder, parts]) => listing(shortPath(folder, host.workspace), [...parts]))
}

function listing(source: string, parts: string[]): Finding[] {
  if (parts.length === 0) return []
  const message = `Not used from ${source}: ${parts.join(', ')}.`
  if (!parts.some(part => isGuard(part) || RESTRAINTS.includes(part))) return [{ status: 'ok', message }]
  return [{ status: 'warning', message, fix: 'If one of these is a guard, write it as a command hook or a deny rule.' }]
}
