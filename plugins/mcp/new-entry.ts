import { basename, isAbsolute, relative, resolve } from 'node:path'
import { DscodeError, messageOf, usageError } from '../../lib/errors.ts'
import { isLoopback } from '../../lib/loopback.ts'
import { isFile } from '../../lib/peek.ts'
import type { Secrets } from '../secrets/api.ts'
import type { NewMcpServer } from './api.ts'
import type { Document } from './config-file.ts'
import { isSecretName, parseUrl } from './launch.ts'
import { TEMPLATES } from './templates.ts'

const TOKEN =
  /(^|[\s=])(sk-[\w-]{16}|gh[pousr]_\w{20}|github_pat_|glpat-|xox[abprs]-|AKIA[A-Z\d]{16})|:\/\/[^\s/:@]*:[^\s/@]+@/
const VARIABLE = /\$\{[^{}]+\}/
const RUNNERS = ['npx', 'bunx', 'pnpx', 'uvx']

/** The entry to write for a new server, without what only the user's file may say. */
export function newEntry(server: NewMcpServer, secrets: Secrets): { entry: Document; warnings: string[] } {
  const { name, url, template, transport, env = {}, headers = {}, credentialEnv = {} } = server
  if (!/^[\p{L}\p{N}_][\p{L}\p{N}\p{M}_.-]{0,63}$/u.test(name) || name === '__proto__') {
    throw usageError(`"${name}" cannot name a server.`, 'Use up to 64 letters, digits, _, - and dots.', 'name')
  }
  if ([server.command, url, template].filter(given => given !== undefined).length !== 1) {
    throw usageError('Give one of --command, --url and --template.', 'Everything after --command goes to the server.')
  }
  const command = template === undefined ? server.command : commandOf(template)
  refuseSecrets({ ...server, command }, secrets)
  const filled = (record: object): object | undefined => (Object.keys(record).length > 0 ? record : undefined)
  if (!command) {
    if (filled({ ...env, ...credentialEnv }) || server.sandbox) {
      throw usageError('--env, --credential-env and --sandbox need a --command.')
    }
    return { entry: { type: transport ?? 'http', url, headers: filled(headers) }, warnings: vetUrl(url ?? '') }
  }
  if (filled(headers) || transport) throw usageError('--header and --transport need a --url.')
  const [program, ...args] = command
  if (!program) throw usageError('--command needs a program.', undefined, 'command')
  if (program.startsWith('-')) {
    const hint = 'Put the flags of dscode before --command.'
    throw usageError(`"${program}" is no program.`, hint, 'command')
  }
  const entry = { command: program, args, cwd: folderFor(command, server), env: filled(env) }
  return { entry, warnings: unpinned(command) }
}

function commandOf(id: string): string[] {
  const template = TEMPLATES.find(each => each.id === id)
  if (template) return template.command
  throw usageError(`There is no template "${id}".`, `There are: ${TEMPLATES.map(each => each.id).join(', ')}.`)
}

function vetUrl(text: string): string[] {
  if (VARIABLE.test(text)) return []
  try {
    const url = parseUrl(text)
    const isOpen = url.protocol === 'http:' && !isLoopback(url)
    return isOpen ? [`Traffic to ${url.hostname} is not encrypted. Prefer https.`] : []
  } catch (error) {
    throw usageError(messageOf(error), undefined, 'url')
  }
}

export function looksSecret([name = '', value = '']: string[], secrets: Secrets): boolean {
  const isNamed = isSecretName(name) && !/^(|true|false|none)$/i.test(value)
  return secrets.mask(value) !== value || (!VARIABLE.test(value) && (isNamed || TOKEN.test(value)))
}

export function refuseSecrets(server: Partial<NewMcpServer>, secrets: Secrets): void {
  const { command = [], url = '', env = {}, headers = {} } = server
  const inCommand = command.map((word, index) => {
    const [, name, value] = /^-{0,2}([\w-]+)[=:]\s*(.*)$/s.exec(word) ?? []
    const flag = /^--[\w-]+$/.exec(command[index - 1] ?? '')?.[0]
    if (name && isSecretName(name)) return [name, value ?? '']
    return [flag && !flag.startsWith('--no-') && !word.startsWith('-') ? flag : 'an argument', word]
  })
  const inUrl = [['the address', url], ...new URLSearchParams(url.split('?')[1])]
  const fields = { env: Object.entries(env), headers: Object.entries(headers), command: inCommand, url: inUrl }
  for (const [field, pairs] of Object.entries<string[][]>(fields)) {
    const [name] = pairs.find(pair => looksSecret(pair, secrets)) ?? []
    if (name === undefined) continue
    throw new DscodeError('MCP_LITERAL_SECRET', {
      message: `The value of ${name} looks like a secret, which would be saved as plain text.`,
      hint: `Export it, and write '\${VARIABLE}' in single quotes in its place. For a provider key, use --credential-env.`,
      field,
    })
  }
}

/** The folder that the command's relative paths start from. A project's is relative itself, so that it can be shared. */
function folderFor(command: string[], { workspace, folder = workspace, scope }: NewMcpServer): string | undefined {
  const isRelative = (word: string, index: number): boolean => {
    if (isAbsolute(word) || /^[~$-]/.test(word)) return false
    if (index === 0) return word.includes('/')
    return /^\.\.?(\/|$)/.test(word) || isFile(resolve(folder, word))
  }
  if (!command.some(isRelative)) return undefined
  return scope === 'project' ? relative(workspace, folder) || undefined : folder
}

function unpinned([program = '', ...args]: string[]): string[] {
  const isSubcommand = ['pnpm dlx', 'yarn dlx', 'npm exec', 'pipx run'].includes(`${basename(program)} ${args[0]}`)
  if (!isSubcommand && !RUNNERS.includes(basename(program))) return []
  const name = args.slice(Number(isSubcommand)).find(word => !word.startsWith('-'))
  if (!name || /^[./~]|(@|==)v?\d+\.\d+\.\d+[\w.+-]*$|==[\d.]+$/.test(name)) return []
  return [`The package ${name} is not pinned, so any later release will run unseen. Give it an exact version.`]
}
