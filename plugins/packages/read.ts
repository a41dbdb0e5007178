import { existsSync, statSync } from 'node:fs'
import { basename, dirname, join, parse } from 'node:path'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import { isRecord } from '../../lib/records.ts'
import { locate } from '../../rows/third-party.ts'
import type { PackageInfo } from './api.ts'
import { CLAUDE_MANIFEST, manifestOf, readClaudePlugin } from './claude.ts'
import { asText, type Contents, type Place } from './contents.ts'
import { readObject } from './json-file.ts'

const MARKETPLACE = '.claude-plugin/marketplace.json'
const MODULE = /\.(m?[jt]s|cjs|tsx)$/

/** A manifest decides. Without one, a folder is code if it has a module, and else Claude Code's if it has its parts. */
export function kindOf(root: string): PackageInfo['kind'] {
  const has = (path: string): boolean => existsSync(join(root, path))
  // A package for several agents may keep some other agent's plugin.json beside Claude Code's.
  if (manifestOf(root) && !readObject(join(root, 'plugin.json'))?.$schema) return 'claude'
  if (has('plugin.json')) return 'agent-plugin'
  if (['skills', 'SKILL.md', '.mcp.json', 'commands', 'agents', 'hooks/hooks.json'].some(has) && !hasModule(root))
    return 'claude'
  if (has(MARKETPLACE) && !hasModule(root)) throw marketplaceError(root)
  return 'dscode'
}

function marketplaceError(root: string): DscodeError {
  const listed = [readObject(join(root, MARKETPLACE))?.plugins].flat().filter(isRecord)
  const folders = listed.flatMap(({ source }) => asText(source) ?? []).slice(0, 5)
  const hint = `Add the folder of one plugin from a local copy${folders.length > 0 ? `, such as ${folders.join(', ')}` : ''}.`
  return new DscodeError('PLUGIN_INVALID', { message: 'That is a marketplace of plugins, and not a plugin.', hint })
}

/** Runs none of the package's code. */
export async function readContents(kind: PackageInfo['kind'], place: Place): Promise<Contents> {
  if (kind === 'agent-plugin') return (await import('./agent-plugin.ts')).readAgentPlugin(place)
  return kind === 'claude' ? readClaudePlugin(place) : readCodePlugin(place.root)
}

function readCodePlugin(root: string): Contents {
  const isFile = !statSync(root).isDirectory()
  const manifest = (isFile ? undefined : readObject(join(root, 'package.json'))) ?? {}
  const stem = parse(root).name
  const fileName = stem === 'index' ? basename(dirname(root)) : stem
  return {
    kind: 'dscode',
    name: asText(manifest.name) ?? (isFile ? fileName : basename(root)),
    version: asText(manifest.version),
    description: asText(manifest.description),
    entry: entryOf(root),
    skillFolders: [],
    mcpServers: {},
    warnings: [],
  }
}

function entryOf(root: string): string {
  try {
    const entry = locate(root, root)
    if (MODULE.test(entry)) return entry
    throw new Error(`${entry} is not a JavaScript or TypeScript file`)
  } catch (cause) {
    const hint = `A plugin is a module, or a folder with a main module, plugin.json or ${CLAUDE_MANIFEST}.`
    throw new DscodeError('PLUGIN_INVALID', { message: `Found no plugin: ${messageOf(cause)}.`, hint, cause })
  }
}

function hasModule(root: string): boolean {
  try {
    return Boolean(entryOf(root))
  } catch {
    return false
  }
}
