// The Agent Plugins 1.0 format: plugin.json, skills/ and mcp.json.

import { join } from 'node:path'
import * as z from 'zod'
import { DscodeError } from '../../lib/errors.ts'
import { isLoopback } from '../../lib/loopback.ts'
import { isRecord } from '../../lib/records.ts'
import { type Contents, eachServer, fill, inside, type Place, part, type Server, skillsIn } from './contents.ts'
import { readObject } from './json-file.ts'

const schemaUrl = (name: string) => z.literal(`https://agent-plugins.org/schemas/1.0.0/${name}.schema.json`)
const text = z.string().optional()
const texts = z.record(z.string(), z.string())
const NAME = /^(?!.*(--|\.\.))[a-z0-9]([a-z0-9.-]{0,62}[a-z0-9])?$/

const manifestSchema = z.object({
  $schema: schemaUrl('plugin'),
  name: z.string().regex(NAME, 'use up to 64 of a-z and 0-9, with single "." or "-" between them'),
  version: text,
  description: text,
  author: z.strictObject({ name: text, email: text, url: text }).optional(),
  homepage: text,
  repository: text,
  license: text,
  keywords: z.array(z.string()).optional(),
  extensions: z.unknown().optional(),
})
const mcpSchema = z.strictObject({ $schema: schemaUrl('mcp'), mcpServers: z.record(z.string(), z.unknown()) })
const localSchema = z.strictObject({
  type: z.literal('stdio'),
  command: z.string().regex(/^(\.\/.+|[^\s/]+)$/, 'give one program, by its name or as ./PATH'),
  args: z.array(z.string()).default([]),
  env: texts.default({}),
  cwd: z.string().default('./'),
})
const serverSchema = z.discriminatedUnion('type', [
  localSchema,
  z.strictObject({
    type: z.enum(['streamable-http', 'sse']),
    url: z.string().refine(isSafeUrl, 'use HTTPS, or HTTP to this machine, with no user name or fragment'),
    headers: texts.optional(),
  }),
])

export function readAgentPlugin(place: Place): Contents {
  const { root } = place
  const file = inside(root, 'plugin.json')
  const given = readObject(file) ?? {}
  const { name, version, description, extensions = {} } = valid(manifestSchema, given, `${file}: `)
  const unknown = Object.keys(given).filter(key => !Object.hasOwn(manifestSchema.shape, key))
  const warnings = unknown.map(key => `plugin.json has the unknown key "${key}".`)
  if (!isRecord(extensions)) warnings.push('"extensions" in plugin.json is not an object.')
  const servers = part(warnings, 'its MCP servers', () => {
    const config = readObject(inside(root, 'mcp.json'))
    const { mcpServers = {} } = config ? valid(mcpSchema, config, `${join(root, 'mcp.json')}: `) : {}
    return eachServer(mcpServers, warnings, entry => {
      const server = valid(serverSchema, entry)
      return server.type === 'stdio' ? localServer(server, place) : server
    })
  })
  const skillFolders = skillsIn(root, 'skills', warnings)
  const mcpServers = Object.fromEntries(servers)
  return { kind: 'agent-plugin', name, version, description, skillFolders, mcpServers, warnings }
}

function localServer({ type, command, args, env, cwd }: z.infer<typeof localSchema>, { root, data }: Place): Server {
  const variables = { PLUGIN_ROOT: root, PLUGIN_DATA: data }
  const reserved = Object.keys(variables).find(name => name in env)
  if (reserved) throw new Error(`its env may not set ${reserved}`)
  const [start, variable] = /^(?:\.\/|\$\{(PLUGIN_ROOT|PLUGIN_DATA)\}(?=\/|$))/.exec(cwd) ?? []
  if (!start) throw new Error(`its cwd must start with ./, \${PLUGIN_ROOT} or \${PLUGIN_DATA}`)
  const filled = Object.entries(env).map(([name, value]) => [name, fill(value, variables)])
  return {
    type,
    command: command.startsWith('./') ? inside(root, command) : command,
    args: args.map(argument => fill(argument, variables)),
    env: { ...Object.fromEntries(filled), ...variables },
    cwd: inside(variable === 'PLUGIN_DATA' ? data : root, fill(cwd, variables)),
  }
}

function isSafeUrl(address: string): boolean {
  if (!URL.canParse(address) || address.includes('#')) return false
  const url = new URL(address)
  return !url.username && !url.password && (url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url)))
}

function valid<T>(schema: z.ZodType<T>, value: unknown, prefix = ''): T {
  const result = schema.safeParse(value)
  if (result.success) return result.data
  const problems = result.error.issues.map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': '))
  throw new DscodeError('PLUGIN_INVALID', { message: `${prefix}${problems.slice(0, 10).join('; ')}.` })
}
