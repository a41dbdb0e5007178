// Claude Code's plugin format: .claude-plugin/plugin.json, and folders of parts beside it. Codex and Cursor use it too.
import { existsSync } from 'node:fs'
import { basename, join, relative } from 'node:path'
import { DscodeError } from '../../lib/errors.ts'
import { hookTableOf, unusedOfHooks } from '../../lib/hook-table.ts'
import { markdownUnder, ON_DISK } from '../../lib/prompt-file.ts'
import { isRecord } from '../../lib/records.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import { asText, type Contents, eachServer, fill, inside, type Place, part, type Server, skillsIn } from './contents.ts'
import { readObject } from './json-file.ts'

export const CLAUDE_MANIFEST = '.claude-plugin/plugin.json'
const MANIFESTS = [CLAUDE_MANIFEST, '.codex-plugin/plugin.json', '.cursor-plugin/plugin.json']
const USED_KEYS = ['name', 'version', 'description', 'skills', 'mcpServers', 'commands', 'agents', 'hooks']
/** They tell of the plugin, and ask for nothing. */
const LABELS = ['$schema', 'displayName', 'author', 'homepage', 'repository', 'license', 'keywords', 'category', 'tags']
const UNUSED_FILES = ['rules', 'output-styles', 'workflows', 'themes', 'monitors', 'bin', '.lsp.json', 'settings.json']
const USUAL_HOOKS = 'hooks/hooks.json'

type Manifest = Record<string, unknown>

export function manifestOf(root: string): string | undefined {
  return MANIFESTS.find(path => existsSync(join(root, path)))
}

export function readClaudePlugin(place: Place): Contents {
  const { root } = place
  const file = inside(root, manifestOf(root) ?? CLAUDE_MANIFEST)
  const manifest = readObject(file) ?? { name: basename(root) }
  const name = asText(manifest.name)
  if (!name) throw new DscodeError('PLUGIN_INVALID', { message: `${file} has no "name".`, hint: 'Add one.' })
  const warnings: string[] = []
  const lone = existsSync(join(root, 'SKILL.md')) ? ['.'] : []
  const skillFolders = [...lone, 'skills', ...[manifest.skills ?? []].flat().map(String)].flatMap(path =>
    existsSync(join(root, path, 'SKILL.md'))
      ? part(warnings, path, () => [inside(root, path)])
      : skillsIn(root, path, warnings),
  )
  const usual = existsSync(join(root, '.mcp.json')) ? '.mcp.json' : 'mcp.json'
  const servers = [usual, ...[manifest.mcpServers ?? []].flat()].flatMap(source =>
    part(warnings, 'its MCP servers', () => {
      const config = isRecord(source) ? source : (readObject(inside(root, String(source))) ?? {})
      const entries = isRecord(config.mcpServers) ? config.mcpServers : config
      return eachServer(entries, warnings, server => filledServer(server, place))
    }),
  )
  const hooks = hooksIn(root, { manifest, file }, warnings)
  const agents = pathsOf(root, { manifest, key: 'agents' }, warnings).flatMap(path =>
    part(warnings, 'its agents', () => (/\.md$/i.test(path) ? [path] : markdownUnder(path, ON_DISK))),
  )
  const unused = [
    ...Object.keys(manifest).flatMap(key => (USED_KEYS.includes(key) || LABELS.includes(key) ? [] : oneLine(key, 80))),
    ...UNUSED_FILES.filter(path => existsSync(join(root, path))),
    ...hooks.flatMap(({ table }) => unusedOfHooks(table)),
  ]
  return {
    kind: 'claude',
    name,
    version: asText(manifest.version),
    description: asText(manifest.description),
    skillFolders: [...new Set(skillFolders)],
    mcpServers: Object.fromEntries(servers),
    commands: pathsOf(root, { manifest, key: 'commands' }, warnings),
    agents: [...new Set(agents)].flatMap(path => part(warnings, 'an agent', () => [inside(root, path)])),
    hooks,
    unused: [...new Set(unused)],
    warnings,
  }
}

/** The paths that the manifest gives take the place of the usual folder. */
function pathsOf(root: string, { manifest, key }: { manifest: Manifest; key: string }, warnings: string[]): string[] {
  const usual = existsSync(join(root, key)) ? [key] : []
  return [manifest[key] ?? usual].flat().flatMap(path => part(warnings, `its ${key}`, () => [existing(root, path)]))
}

/** The manifest's hooks, in it or in files that it names, add to the usual file. */
function hooksIn(
  root: string,
  { manifest, file }: { manifest: Manifest; file: string },
  warnings: string[],
): NonNullable<Contents['hooks']> {
  const usual = existsSync(join(root, USUAL_HOOKS)) ? [USUAL_HOOKS] : []
  const all = [...usual, ...[manifest.hooks ?? []].flat()].flatMap(source =>
    part(warnings, 'its hooks', () => {
      const path = isRecord(source) ? file : existing(root, source)
      const settings = isRecord(source) ? source : (readObject(path) ?? {})
      return [{ file: relative(root, path), table: hookTableOf(settings, USUAL_HOOKS) }]
    }),
  )
  return [...new Map(all.map(hooks => [JSON.stringify(hooks), hooks])).values()]
}

function existing(root: string, path: unknown): string {
  if (typeof path !== 'string') throw new Error('the manifest must give a path, or a list of paths')
  const absolute = inside(root, path)
  if (!existsSync(absolute)) throw new Error(`${path} does not exist`)
  return absolute
}

function filledServer(server: unknown, { root, data }: Place): Server {
  if (!isRecord(server) || !(server.command || server.url)) throw new Error('it needs a "command" or a "url"')
  const variables = { CLAUDE_PLUGIN_ROOT: root, CLAUDE_PLUGIN_DATA: data }
  const filled: Server = JSON.parse(JSON.stringify(server), (_key, value) =>
    typeof value === 'string' ? fill(value, variables) : value,
  )
  if (typeof filled.command !== 'string') return filled
  // Left relative, it would name a program of whichever project is open.
  const command = /^\.\.?\//.test(filled.command) ? inside(root, filled.command) : filled.command
  return { ...filled, command, env: { ...(isRecord(filled.env) && filled.env), ...variables } }
}
