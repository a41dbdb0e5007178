import { oneLine } from '../../lib/terminal-text.ts'
import { counted } from '../../lib/words.ts'
import type { Session } from '../sessions/api.ts'
import type { Tool } from '../tools/api.ts'
import { infoOf, remarksOn, type Slot, warningsOf } from './info.ts'
import type { Link } from './link.ts'
import { SEARCH } from './search.ts'
import { type ServerTool, toolsOf } from './tools.ts'

interface ViewOptions {
  session: Session
  maxSchemaBytes: number
  gateway: Tool[]
}

/** One session's servers, and which of their tools its requests carry. */
export class View {
  slots: Slot[] = []
  problems: string[] = []
  tools: readonly Tool[] = []
  /** Allow rules for the tools of servers that the user has set to `auto`. */
  unasked: string[] = []
  /** The servers that a turn has already waited for. */
  readonly awaited = new WeakSet<Link>()
  readonly #options: ViewOptions
  readonly #told = new Set<string>()
  #all: ServerTool[] = []
  /** Once the session has the search tool: the tools that its requests carry besides. All others stay behind the search. */
  #listed: Set<string> | undefined

  constructor(options: ViewOptions) {
    this.#options = options
    const offered = this.#lastOffered()
    if (offered?.has(SEARCH)) this.#listed = offered
  }

  get links(): Link[] {
    return this.slots.flatMap(({ link }) => link ?? [])
  }

  get starting(): Link[] {
    return this.links.filter(link => link.starting && !link.offer)
  }

  /** `isDue`: a request is about to be made, so the tools of a server that is still starting must come by the search. */
  update({ isDue = false } = {}): void {
    const all = toolsOf(this.links)
    this.#listed ??= this.#chooseListed(all, isDue)
    const listed = this.#listed
    for (const tool of all) tool.deferred = listed !== undefined && !listed.has(tool.name)
    this.#all = all
    this.tools = listed && this.links.length > 0 ? [...all, ...this.#options.gateway] : all
    this.unasked = all.filter(({ link }) => link.server.entry.approval === 'auto').map(({ name }) => name)
    this.#report(isDue)
  }

  /** It reaches the model as a message, so a change leaves the start of the request alone. */
  context(offered: string[]): string | undefined {
    const texts = [offered.includes(SEARCH) && this.#behindSearch(), ...this.adviceOn(offered)]
    return texts.filter(Boolean).join('\n\n') || undefined
  }

  /** The instructions of the servers that have any of these tools. */
  adviceOn(names: string[]): string[] {
    const links = new Set(this.#all.filter(({ name }) => names.includes(name)).map(({ link }) => link))
    return [...links].flatMap(link => {
      const text = link.offer?.instructions
      return text ? `The MCP server ${link.server.name} says this of its own tools:\n${link.mask(text)}` : []
    })
  }

  #behindSearch(): string | undefined {
    const servers = this.links.flatMap(link => {
      const tools = this.#all.filter(tool => tool.deferred && tool.link === link)
      if (tools.length > 0) return `${link.server.name} (${counted(tools.length, 'tool')})`
      return this.starting.includes(link) ? `${link.server.name} (starting)` : []
    })
    if (!this.#listed || servers.length === 0) return undefined
    return `MCP servers to use through ${SEARCH} and mcp_call: ${oneLine(servers.join(', '), 800)}.`
  }

  /** Lets a failure that has been told of be told again. */
  forgetNotices(): void {
    this.#told.clear()
  }

  #chooseListed(all: ServerTool[], isDue: boolean): Set<string> | undefined {
    const schemas = all.map(({ name, description, parameters }) => ({ name, description, parameters }))
    const isTooMuch = all.length > 0 && Buffer.byteLength(JSON.stringify(schemas)) > this.#options.maxSchemaBytes
    if (isTooMuch) return new Set()
    return isDue && this.starting.length > 0 ? new Set(all.map(({ name }) => name)) : undefined
  }

  #lastOffered(): Set<string> | undefined {
    const epoch = this.#options.session.last({ type: 'epoch' })
    return epoch && new Set(epoch.data.tools.map(({ name }) => name))
  }

  #report(isDue: boolean): void {
    const { session } = this.#options
    if (session.parent || session.closed) return
    const about = (name: string, text: string): string => `MCP server "${name}": ${text}`
    const slow = isDue ? this.starting : []
    const remarks = (slot: Slot): string[] =>
      remarksOn({ ...infoOf(slot), warnings: warningsOf(slot, { areKeysNamed: true }) })
    const texts = [
      ...this.problems,
      ...this.slots.flatMap(slot => remarks(slot).map(text => about(slot.server.name, text))),
      ...slow.map(({ server }) => about(server.name, 'It is still starting, so the turn goes on without it.')),
    ]
    for (const text of texts.filter(text => !this.#told.has(text))) {
      this.#told.add(text)
      session.notify({ text, actor: 'plugin:mcp' })
    }
  }
}
