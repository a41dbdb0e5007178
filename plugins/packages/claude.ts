// Claude Code's plugin format: .claude-plugin/plugin.json, skills/ and .mcp.json. Codex and Cursor use it too.
import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { DscodeError } from '../../lib/errors.ts'
import { isRecord } from '../../lib/records.ts'
import { asText, type Contents, eachServer, fill, inside, type Place, part, type Server, skillsIn } from './contents.ts'
import { readObject } from './json-file.ts'

export const CLAUDE_MANIFEST = '.claude-plugin/plugin.json'
const MANIFESTS = [CLAUDE_MANIFEST, '.codex-plugin/plugin.json', '.cursor-plugin/plugin.json']
const UNUSED = ['commands', 'agents', 'hooks', 'rules']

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
  const unused = UNUSED.filter(key => key in manifest || existsSync(join(root, key)))
  if (unused.length > 0) warnings.push(`Only its skills and MCP servers are used, not its ${unused.join(', ')}.`)
  return {
    kind: 'claude',
    name,
    version: asText(manifest.version),
    description: asText(manifest.description),
    skillFolders: [...new Set(skillFolders)],
    mcpServers: Object.fromEntries(servers),
    warnings,
  }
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
