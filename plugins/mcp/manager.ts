import { existsSync } from 'node:fs'
import { join, relative } from 'node:path'
import { text as readStream } from 'node:stream/consumers'
import { DscodeError, messageOf, usageError } from '../../lib/errors.ts'
import { parseJsonObject } from '../../lib/json-object.ts'
import { commandFile } from '../../lib/package-root.ts'
import { recordAt } from '../../lib/records.ts'
import { readTextIfPresent } from '../../lib/text-file.ts'
import { updateFile } from '../../lib/update-file.ts'
import { counted } from '../../lib/words.ts'
import type { Environment } from '../processes/api.ts'
import type { Mcp, McpServerInfo, McpServerName, McpTest, NewMcpServer } from './api.ts'
import { Catalog, changesIn } from './catalog.ts'
import { type Document, edited, serversPath } from './config-file.ts'
import { type Dependencies, PROJECT_FILES, USER_FILE } from './dependencies.ts'
import { infoOf, type Slot } from './info.ts'
import { Link } from './link.ts'
import { readLogin, saveLogin } from './logins.ts'
import { newEntry } from './new-entry.ts'
import { idOf, type Origin, readServers, settingsPath } from './servers.ts'
import { slotFor } from './slots.ts'

type Options<Method extends keyof Mcp> = Parameters<Required<Mcp>[Method]>[0]

const LOGIN_MS = 5 * 60_000
/** Where other programs keep a project's servers. */
const UNREAD = [
  ['.cursor/mcp.json', 'Copy it to .mcp.json, where it works as it is.'],
  ['.vscode/mcp.json', 'Copy it to .mcp.json, where it works as it is.'],
  ['.codex/config.toml', 'Add its servers with "dscode mcp add".'],
] as const

/** The part of the service that needs no session. */
export class Manager {
  readonly #deps: Dependencies
  readonly #catalog: Catalog
  readonly #userFile: string

  constructor(deps: Dependencies) {
    this.#deps = deps
    this.#catalog = new Catalog(deps.store)
    this.#userFile = join(deps.host.home, USER_FILE)
  }

  async list({ workspace }: Options<'list'>): ReturnType<Mcp['list']> {
    const { all, problems } = await readServers(this.#deps, { workspace })
    const off = PROJECT_FILES.filter(path => existsSync(join(workspace, path)) && this.#isOff(workspace, path))
    const notes = off.map(path => `${path} is not trusted as it is, so its servers are off. Run "dscode trust add".`)
    const unread = UNREAD.filter(([path]) => all.length === 0 && existsSync(join(workspace, path)))
    notes.push(...unread.map(([path, fix]) => `${path} is not read. ${fix}`))
    return { servers: all.map(server => infoOf(this.#slot(server))), problems: [...problems, ...notes] }
  }

  async add(server: NewMcpServer): ReturnType<Mcp['add']> {
    const { name, workspace, scope = 'user', approval, sandbox } = server
    const { entry, warnings } = newEntry(server, this.#deps.secrets)
    const settings = { approval, sandbox, credentialEnv: await this.#credentials(server) }
    if (server.trust) await this.#deps.trust.record(workspace)
    const file = scope === 'user' ? this.#userFile : this.#projectFile(workspace)
    await this.#edit({ file, workspace }, (text, document) => {
      const path = serversPath(document, file)
      if (Object.hasOwn(recordAt(document, ...path), name)) {
        throw usageError(`${file} already has a server "${name}".`, `Run "dscode mcp remove ${name}" first.`)
      }
      return edited(text, [...path, name], scope === 'user' ? { ...entry, ...settings } : entry)
    })
    const origin = { name, scope, workspace, path: [] }
    if (scope === 'project') await this.#setSettings(origin, approval || sandbox !== undefined ? settings : undefined)
    this.#catalog.forget(idOf(origin))
    const info = infoOf(await this.#find(server))
    if (info.scope !== scope) warnings.push(`Here, a ${info.scope} server of the same name is used instead.`)
    return { server: info, file, warnings }
  }

  async remove({ workspace, name, scope }: Options<'remove'>): ReturnType<Mcp['remove']> {
    const { all, shadowed, problems } = await readServers(this.#deps, { workspace })
    const found = [...all, ...shadowed].filter(each => each.name === name && (!scope || each.scope === scope))
    const [origin] = found
    if (!origin) throw unknown(name, { all, problems })
    if (found.some(each => each.scope !== origin.scope)) {
      throw usageError(`Both you and the project have a server "${name}".`, 'Choose one with --scope.')
    }
    const { file } = origin
    if (!file) {
      throw usageError(`"${name}" belongs to a plugin.`, `Run "dscode mcp disable ${name}", or remove the plugin.`)
    }
    await this.#edit({ file, workspace }, text => edited(text, origin.path, undefined))
    if (origin.scope === 'project') await this.#setSettings(origin, undefined)
    this.#catalog.forget(idOf(origin))
    await saveLogin(this.#deps, idOf(origin), undefined)
    return { file }
  }

  /** Changes only the user's own file, so a team's stays as it is. */
  async setEnabled(options: Options<'setEnabled'>): Promise<McpServerInfo> {
    const { workspace, enabled, approval, sandbox } = options
    const path = settingsPath((await this.#find(options)).server)
    await this.#edit({ file: this.#userFile, workspace }, (text, document) => {
      const hasOtherSpelling = 'disabled' in recordAt(document, ...path)
      const changes = Object.entries({ enabled, approval, sandbox, disabled: hasOtherSpelling ? !enabled : undefined })
      return changes.reduce(
        (rest, [key, value]) => (value === undefined ? rest : edited(rest, [...path, key], value)),
        text,
      )
    })
    return infoOf(await this.#find(options))
  }

  async test(options: McpServerName): Promise<McpTest> {
    const slot = await this.#find(options)
    const { link } = slot
    const { host, sandbox, agent } = this.#deps
    if (link?.server.isSandboxed && (options.workspace !== host.workspace || !(sandbox || agent))) {
      return this.#testInWorkspace(options)
    }
    await link?.start()
    await link?.close()
    const server = infoOf(slot)
    const offer = !server.problem && link?.offer
    if (!offer) {
      const message = server.problem ?? `It is disabled. Run "dscode mcp enable ${server.name}".`
      return { ok: false, message, server, changes: [] }
    }
    const offers = [
      counted(offer.tools.length, 'tool'),
      counted(offer.prompts.length, 'prompt'),
      ...(offer.hasResources ? ['resources'] : []),
    ]
    return { ok: true, message: `It works, and offers ${offers.join(', ')}.`, server, changes: await changesIn(offer) }
  }

  async approve(options: Options<'approve'>): Promise<McpServerInfo> {
    const { link } = await this.#find(options)
    if (link?.offer) this.#catalog.approve(link.server, link.offer, options.changes)
    return infoOf(await this.#find(options))
  }

  async login(options: Options<'login'>): Promise<McpTest> {
    const { link, problem } = await this.#find(options)
    const url = link?.launch.url
    if (!link || !url) {
      throw usageError(problem ?? `"${options.name}" is not an enabled server with a URL, so it has no login.`)
    }
    const { server, launch } = link
    const signal = AbortSignal.any([AbortSignal.timeout(LOGIN_MS), ...(options.signal ? [options.signal] : [])])
    const { signIn } = await import('./login.ts')
    const attempt = { server, launch: { ...launch, url }, earlier: readLogin(this.#deps, server.id), signal }
    const login = await signIn({ ...attempt, visit: options.visit }).catch(cause => {
      const why = signal.aborted ? 'It was not finished in time.' : link.mask(messageOf(cause))
      throw new DscodeError('MCP_LOGIN', { message: `The login to "${server.name}" failed. ${why}`, cause })
    })
    await saveLogin(this.#deps, server.id, login)
    return this.test(options)
  }

  async logout(options: McpServerName): Promise<void> {
    await saveLogin(this.#deps, idOf((await this.#find(options)).server), undefined)
  }

  #slot(found: Slot['server']): Slot {
    const deps = this.#deps
    return slotFor(deps, found, (server, launch) => new Link({ deps, catalog: this.#catalog, server, launch }))
  }

  async #find({ workspace, name }: McpServerName): Promise<Slot> {
    const servers = await readServers(this.#deps, { workspace })
    const server = servers.all.find(each => each.name === name)
    if (server) return this.#slot(server)
    throw unknown(name, { ...servers, problems: (await this.list({ workspace })).problems })
  }

  #isOff(workspace: string, path: string): boolean {
    try {
      return this.#deps.trust.projectCode({ workspace, path }) === undefined
    } catch {
      // It cannot be read, which is among the problems already.
      return false
    }
  }

  /** Adding to the file pins it, which must not pin a change that the user has not seen. */
  #projectFile(workspace: string): string {
    const file = join(workspace, '.mcp.json')
    if (!this.#deps.trust.isTrusted(workspace)) {
      throw usageError(`${workspace} is not trusted.`, 'Add --trust to trust it.')
    }
    if (!existsSync(file) || !this.#isOff(workspace, '.mcp.json')) return file
    throw usageError(`${file} has changed since it was pinned.`, 'Review it with "dscode trust add" first.')
  }

  async #credentials({ credentialEnv = {}, scope }: NewMcpServer): Promise<Document | undefined> {
    const pairs = Object.entries(credentialEnv)
    if (pairs.length === 0) return undefined
    if (scope === 'project') throw usageError("A project's server cannot be given a provider key.", 'Use --scope user.')
    const { providers } = this.#deps
    const known = providers && [...(await providers.list()), ...(await providers.templates())].map(({ id }) => id)
    const stray = pairs.find(([, id]) => known && !known.includes(id))
    if (stray) {
      throw usageError(`${stray[0]} names no connection.`, 'Write NAME=CONNECTION; see "dscode provider list".')
    }
    return Object.fromEntries(pairs.map(([name, id]) => [name, { credentialRef: `provider:${id}` }]))
  }

  async #setSettings(origin: Origin, settings: Document | undefined): Promise<void> {
    const path = settingsPath(origin)
    await this.#edit({ file: this.#userFile, workspace: origin.workspace }, (text, document) =>
      settings || Object.keys(recordAt(document, ...path)).length > 0 ? edited(text, path, settings) : text,
    )
  }

  async #edit(
    { file, workspace }: { file: string; workspace: string },
    edit: (text: string, document: Document) => string,
  ): Promise<void> {
    const { host, trust } = this.#deps
    const isShared = file !== this.#userFile
    const before = readTextIfPresent(file)
    let after = ''
    const change = (text: string): string => {
      after = edit(text, parseJsonObject(text, file))
      parseJsonObject(after, file)
      return after
    }
    await updateFile({ home: host.home, file, mode: isShared && before === undefined ? 0o644 : undefined, change })
    if (isShared) trust.pin({ workspace, path: relative(workspace, file), before, after })
  }

  /** A sandbox belongs to the Host of one workspace, so another process asks the command in that workspace. */
  async #testInWorkspace({ workspace, name }: McpServerName): Promise<McpTest> {
    const { processes, host } = this.#deps
    const { stdout, stderr } = await processes.start({
      argv: [process.execPath, commandFile, 'mcp', 'test', name, '--json'],
      cwd: workspace,
      env: { ...(process.env as Environment), DSCODE_HOME: host.home },
      policy: 'host',
    })
    const [json, complaint] = await Promise.all([readStream(stdout), readStream(stderr)])
    if (json) return JSON.parse(json)
    throw new DscodeError('MCP_TEST', { message: complaint.trim() })
  }
}

function unknown(name: string, { all, problems }: { all: Origin[]; problems: string[] }): DscodeError {
  const names =
    all.length > 0 ? `There are: ${all.map(server => server.name).join(', ')}.` : 'Add one with "dscode mcp add".'
  return new DscodeError('MCP_UNKNOWN', {
    message: `There is no MCP server "${name}".`,
    hint: problems.join(' ') || names,
  })
}
