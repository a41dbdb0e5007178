import { sha256 } from '../../lib/hash.ts'
import type { JsonSchema } from '../../lib/schema.ts'
import type { Store } from '../store/api.ts'
import type { McpChange } from './api.ts'
import type { Launch } from './launch.ts'
import type { Server } from './servers.ts'

export interface ListedTool {
  name: string
  description: string
  parameters: JsonSchema
  /** The server's claim. */
  isReadOnly: boolean
  /** It must be run as a task, whose result is fetched later. */
  isTask: boolean
  /** What is pinned: all that the model or the policy is told of it, as the server gave it. */
  definition: string
}

export interface ListedPrompt {
  name: string
  description: string
  parameters: { name: string; required: boolean }[]
}

export interface Listing {
  tools: ListedTool[]
  prompts: ListedPrompt[]
  hasResources: boolean
  /** The first of them, to complete a mention with. */
  resources?: { uri: string; description: string }[]
  /** The server's advice on using its tools. */
  instructions?: string
  warnings: string[]
}

type Pinnable = Pick<ListedTool, 'name' | 'definition'>

/** A listing, less the tools that config leaves out or that have changed. */
export interface Offer extends Listing {
  withheld: (Pinnable & { pinned: string })[]
}

const KEPT_LISTINGS = 20
const migrations = [
  `CREATE TABLE mcp_pins (server TEXT NOT NULL, tool TEXT NOT NULL, definition TEXT NOT NULL, PRIMARY KEY (server, tool));
   CREATE TABLE mcp_listings (server TEXT NOT NULL, launch TEXT NOT NULL, listing TEXT NOT NULL, UNIQUE (server, launch))`,
]

export function hashOf(value: unknown): string {
  return sha256(JSON.stringify(value))
}

/** Names one way to start a server. A list of tools is known only for the way that gave it. */
export function fingerprint({ entry }: Server, { argv, cwd, env, url, headers }: Launch): string {
  return hashOf(url ? [url, headers] : [argv, cwd, env, entry.credentialEnv])
}

/** What each server was last seen to offer, and the tool definitions that are pinned. */
export class Catalog {
  readonly #store: Store

  constructor(store: Store) {
    store.migrate({ owner: 'mcp', migrations })
    this.#store = store
  }

  /** Also pins each tool that is seen for the first time. */
  save(server: Server, launch: Launch, listing: Listing): void {
    const store = this.#store
    store.transaction(() => {
      const pin = store.sql('INSERT OR IGNORE INTO mcp_pins VALUES (?, ?, ?)')
      for (const { name, definition } of [...listing.tools, instructionsOf(listing)]) {
        pin.run(server.id, name, definition)
      }
      store
        .sql('REPLACE INTO mcp_listings VALUES (?, ?, ?)')
        .run(server.id, fingerprint(server, launch), JSON.stringify(listing))
      const recent = `SELECT rowid FROM mcp_listings WHERE server = ? ORDER BY rowid DESC LIMIT ${KEPT_LISTINGS}`
      store.sql(`DELETE FROM mcp_listings WHERE server = ? AND rowid NOT IN (${recent})`).run(server.id, server.id)
    })
  }

  listing(server: Server, launch: Launch): Listing | undefined {
    const query = this.#store.sql<{ listing: string }>(
      'SELECT listing FROM mcp_listings WHERE server = ? AND launch = ?',
    )
    const row = query.get(server.id, fingerprint(server, launch))
    return row && JSON.parse(row.listing)
  }

  offer({ id, entry }: Server, listing: Listing): Offer {
    const query = this.#store.sql<{ tool: string; definition: string }>('SELECT * FROM mcp_pins WHERE server = ?')
    const pins = new Map(query.all(id).map(({ tool, definition }) => [tool, definition]))
    const wanted = listing.tools.filter(({ name }) => isWanted(entry, name))
    const isPinned = ({ name, definition }: Pinnable): boolean => pins.get(name) === definition
    const advice = instructionsOf(listing)
    const withheld = [...wanted, ...(listing.instructions ? [advice] : [])]
      .filter(tool => !isPinned(tool))
      .map(tool => ({ ...tool, pinned: pins.get(tool.name) ?? '' }))
    const instructions = isPinned(advice) ? listing.instructions : undefined
    return { ...listing, tools: wanted.filter(isPinned), instructions, withheld }
  }

  approve(server: Server, { withheld }: Offer, shown: Pick<McpChange, 'tool' | 'hash'>[]): void {
    for (const { name, definition } of withheld) {
      if (!shown.some(({ tool, hash }) => tool === name && hash === hashOf(definition))) continue
      this.#store.sql('REPLACE INTO mcp_pins VALUES (?, ?, ?)').run(server.id, name, definition)
    }
  }

  forget(id: string): void {
    for (const table of ['mcp_pins', 'mcp_listings']) this.#store.sql(`DELETE FROM ${table} WHERE server = ?`).run(id)
  }
}

/** They reach the model as descriptions do, so they are pinned like a tool. */
function instructionsOf({ instructions = '' }: Listing): Pinnable {
  return { name: '(instructions)', definition: instructions }
}

export function isWanted({ enabledTools, disabledTools }: Server['entry'], name: string): boolean {
  return !disabledTools.includes(name) && (!enabledTools || enabledTools.includes(name) || enabledTools.includes('*'))
}

export async function changesIn({ withheld }: Offer): Promise<McpChange[]> {
  if (withheld.length === 0) return []
  const { createTwoFilesPatch } = await import('diff')
  return withheld.map(({ name, pinned, definition }) => {
    const patch = createTwoFilesPatch(`${name} (pinned)`, `${name} (now)`, `${pinned}\n`, `${definition}\n`)
    return { tool: name, diff: patch.replace(/^=+\n/, ''), hash: hashOf(definition) }
  })
}
