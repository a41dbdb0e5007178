import type { Undo } from '../../host/api.ts'
import { DscodeError, usageError } from '../../lib/errors.ts'
import { rootOf } from '../../lib/root-session.ts'
import { unlessAborted, within } from '../../lib/time.ts'
import type { Turn } from '../agent/api.ts'
import type { CommandContext, CommandResult, Mention } from '../commands/api.ts'
import type { InputPart, ToolSchema } from '../models/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Tool, ToolContext } from '../tools/api.ts'
import { Catalog, changesIn, fingerprint, hashOf } from './catalog.ts'
import type { Dependencies } from './dependencies.ts'
import { infoOf, listText } from './info.ts'
import type { Launch } from './launch.ts'
import { Link } from './link.ts'
import { attachmentsFor, completions } from './mentions.ts'
import { promptsOf, runPrompt, usageOf } from './prompts.ts'
import { gatewayTools } from './search.ts'
import { readServers, type Server } from './servers.ts'
import { slotFor } from './slots.ts'
import { unusedIn } from './unused.ts'
import { View } from './view.ts'

/** The servers of this Host's open sessions. One that no session has any more is stopped. */
export class Live {
  readonly #deps: Dependencies
  readonly #catalog: Catalog
  readonly #gateway: Tool[]
  readonly #views = new Map<Session, View>()
  readonly #links = new Map<string, Link>()
  /** Hashes of servers' prompts. They are sent as the user's messages, but the user did not type them. */
  readonly #sentPrompts = new Set<string>()
  #promptCommands: Undo[] = []

  constructor(deps: Dependencies) {
    this.#deps = deps
    this.#catalog = new Catalog(deps.store)
    this.#gateway = gatewayTools({
      callable: (context, wanted) => this.#callable(context, wanted),
      adviceOn: ({ session }, names) => this.#views.get(session)?.adviceOn(names) ?? [],
    })
    deps.tools?.addSource(session => this.#views.get(session)?.tools ?? [])
    deps.permissions?.hooks.allow.tap('mcp', (rules, session) => [
      ...rules,
      ...(this.#views.get(session)?.unasked ?? []),
    ])
    const offered = (session: Session): string[] => deps.tools?.list(session).map(({ name }) => name) ?? []
    deps.agent?.addContext({ topic: 'mcp', render: session => this.#views.get(session)?.context(offered(session)) })
  }

  /** Starts the servers whose tools are not known yet, and waits for none. */
  async open(session: Session): Promise<void> {
    await this.#refresh(session)
  }

  async prepare(session: Session, signal: AbortSignal): Promise<void> {
    const view = await this.#refresh(session)
    const fresh = view.starting.filter(link => !view.awaited.has(link))
    const started = Promise.all(fresh.map(link => link.starting))
    await this.#waitAWhile(started, signal)
    for (const link of fresh) view.awaited.add(link)
    view.update({ isDue: true })
  }

  /**
   * While a process lives in a sandbox, a protected file that the user creates is taken for its doing. So sandboxed
   * servers run only during turns. `finished` is a session whose turn is just ending.
   */
  async rest(finished?: Session): Promise<void> {
    const working = [...this.#views].filter(([session]) => session !== finished && this.#deps.agent?.turn(session))
    const needed = new Set(working.flatMap(([, view]) => view.links))
    const idle = [...this.#links.values()].filter(link => link.server.isSandboxed && !needed.has(link))
    await Promise.all(idle.map(link => link.rest()))
  }

  async close(session: Session): Promise<void> {
    this.#views.delete(session)
    await this.#sweep()
  }

  async closeAll(): Promise<void> {
    this.#views.clear()
    await this.#sweep()
  }

  async attachments(message: string, turn: Turn): Promise<InputPart[]> {
    if (this.#sentPrompts.has(hashOf(message))) return []
    return attachmentsFor(message, turn, { deps: this.#deps, links: this.#views.get(turn.session)?.links ?? [] })
  }

  mentions(session: Session): Promise<Mention[]> {
    return completions(session, { deps: this.#deps, links: this.#views.get(session)?.links ?? [] })
  }

  async command({ session, args, signal }: CommandContext): Promise<CommandResult> {
    const [, name, shown] = /^approve\s+(.+?)(?:\s+([\da-f]{12}))?$/.exec(args) ?? []
    if (name) return this.#approve(session, { name, shown })
    if (args === 'reload') await this.#reload(session, signal)
    else if (args) throw usageError('Write /mcp, /mcp reload or /mcp approve NAME.')
    const { slots, problems } = await this.#refresh(session)
    return { text: listText({ servers: slots.map(infoOf), problems }) }
  }

  /** Follows the config as it is saved now. */
  async #refresh(session: Session): Promise<View> {
    const deps = this.#deps
    const root = rootOf(session)
    const { all, problems } = await readServers(deps, {
      workspace: deps.host.workspace,
      extra: root.settings.mcpServers,
    })
    const { maxSchemaBytes } = deps.config
    const view = this.#views.get(session) ?? new View({ session, maxSchemaBytes, gateway: this.#gateway })
    if (session.closed) return view
    this.#views.set(session, view)
    view.problems = problems
    for (const parts of unusedIn(all)) deps.unused?.note(parts)
    view.slots = all.map(each => slotFor(deps, each, (server, launch) => this.#linkTo(server, launch, root)))
    for (const link of view.links) if (!link.offer && !link.problem) void link.start()
    view.update()
    await this.#sweep()
    return view
  }

  /** The user's own servers are shared. The others belong to one session and its children, as its sandbox does. */
  #linkTo(server: Server, launch: Launch, root: Session): Link {
    const session = server.scope === 'user' && !server.isSandboxed ? undefined : root
    const key = hashOf([server.id, server.entry, fingerprint(server, launch), session?.id])
    const known = this.#links.get(key)
    known?.review()
    const onChange = (): void => this.#changed(link)
    const link: Link =
      known ?? new Link({ deps: this.#deps, catalog: this.#catalog, server, launch, session, onChange })
    this.#links.set(key, link)
    return link
  }

  #changed(link: Link): void {
    for (const view of this.#views.values()) if (view.links.includes(link)) view.update()
    this.#offerPrompts()
    void this.rest()
  }

  async #sweep(): Promise<void> {
    const wanted = new Set([...this.#views.values()].flatMap(view => view.links))
    await this.#stop(link => !wanted.has(link))
  }

  async #stop(isDoomed: (link: Link) => boolean): Promise<void> {
    const doomed = [...this.#links].filter(([, link]) => isDoomed(link))
    for (const [key] of doomed) this.#links.delete(key)
    this.#offerPrompts()
    await Promise.all(doomed.map(([, link]) => link.close()))
  }

  async #reload(session: Session, signal: AbortSignal): Promise<void> {
    const view = await this.#refresh(session)
    view.forgetNotices()
    const restarted = Promise.all(view.links.map(link => link.restart()))
    await this.#waitAWhile(restarted, signal)
  }

  async #approve(session: Session, { name, shown }: { name: string; shown?: string }): Promise<CommandResult> {
    const link = (await this.#refresh(session)).links.find(({ server }) => server.name === name)
    if (!link) throw new DscodeError('MCP_UNKNOWN', { message: `No MCP server "${name}" is on.`, hint: 'See /mcp.' })
    const changes = link.offer ? await changesIn(link.offer) : []
    if (!link.offer || changes.length === 0) return { text: `No tool of "${name}" is withheld.` }
    const digest = hashOf(changes).slice(0, 12)
    if (shown !== digest) {
      const choices = [{ label: 'Approve these changes', line: `/mcp approve ${name} ${digest}` }]
      return { text: `These tools of "${name}" have changed.`, diff: changes.map(({ diff }) => diff).join(''), choices }
    }
    this.#catalog.approve(link.server, link.offer, changes)
    link.review()
    this.#changed(link)
    return { text: `Approved: ${changes.map(({ tool }) => tool).join(', ')}.` }
  }

  async #callable({ session, signal }: ToolContext, wanted?: string): Promise<ToolSchema[]> {
    const view = this.#views.get(session)
    if (!view?.tools.some(({ name }) => name === wanted)) {
      const started = Promise.all(view?.starting.map(link => link.starting) ?? [])
      await this.#waitAWhile(started, signal)
    }
    const own = new Set(view?.tools.filter(tool => !this.#gateway.includes(tool)).map(({ name }) => name))
    return this.#deps.tools?.list(session, { deferred: true }).filter(({ name }) => own.has(name)) ?? []
  }

  async #waitAWhile(work: Promise<unknown>, signal: AbortSignal): Promise<void> {
    await unlessAborted(signal, within(this.#deps.config.waitSeconds * 1000, work))
  }

  /** Slash commands are the whole Host's, so each finds its server by the session that runs it. */
  #offerPrompts(): void {
    const { commands } = this.#deps
    if (!commands) return
    for (const undo of this.#promptCommands) undo()
    const prompts = new Map([...this.#views.values()].flatMap(view => [...promptsOf(view.links)]))
    for (const { name } of commands.list()) prompts.delete(name)
    this.#promptCommands = [...prompts].map(([name, prompt]) =>
      commands.add({
        name,
        description: prompt.description || `A prompt of ${prompt.link.server.name}`,
        usage: usageOf(prompt) || undefined,
        run: async context => {
          const own = promptsOf(this.#views.get(context.session)?.links ?? []).get(name)
          if (!own) return `/${name} belongs to a server of another session.`
          const result = await runPrompt(own, context)
          if (result.send) this.#sentPrompts.add(hashOf(result.send))
          return result
        },
      }),
    )
  }
}
