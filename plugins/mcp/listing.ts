import { messageOf } from '../../lib/errors.ts'
import { byName, isRecord, recordAt, withSortedKeys } from '../../lib/records.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import { TIMED_OUT, within } from '../../lib/time.ts'
import type { ListedPrompt, ListedTool, Listing } from './catalog.ts'
import { usableSchema } from './schemas.ts'

const MAX_ITEMS = 5000
const MAX_DESCRIPTION = 4000
const KEPT_RESOURCES = 500
const RESOURCES_MS = 1000

export type Ask = (method: string, params: Record<string, unknown>) => Promise<Record<string, unknown>>

/** Every page of a list, such as `tools/list`. */
export async function allPages(ask: Ask, method: string, key: string): Promise<Record<string, unknown>[]> {
  const items: unknown[] = []
  const seen = new Set<unknown>()
  for (let cursor: unknown; !seen.has(cursor); ) {
    seen.add(cursor)
    const page = await ask(method, cursor ? { cursor } : {})
    for (const item of [page[key] ?? []].flat()) items.push(item)
    if (Math.max(items.length, seen.size) > MAX_ITEMS) throw new Error(`It lists over ${MAX_ITEMS} ${key}.`)
    cursor = page.nextCursor || undefined
  }
  return items.filter(isRecord)
}

/** Reads what a server offers, one item at a time, so that an odd one costs only itself. */
export async function fetchListing(
  ask: Ask,
  offers: { tools?: object; prompts?: object; resources?: object },
): Promise<Listing> {
  const warnings: string[] = []
  const withoutPrompts = (error: unknown): [] => {
    warnings.push(`Its prompts cannot be listed: ${messageOf(error)}`)
    return []
  }
  const [given, prompts, resources] = await Promise.all([
    offers.tools ? allPages(ask, 'tools/list', 'tools') : [],
    offers.prompts ? allPages(ask, 'prompts/list', 'prompts').catch(withoutPrompts) : [],
    offers.resources && firstResources(ask),
  ])
  const tools = new Map<string, ListedTool>()
  for (const tool of given) {
    try {
      if (!tools.has(String(tool.name))) tools.set(String(tool.name), toTool(tool))
    } catch (error) {
      warnings.push(`The tool "${tool.name}" is left out: ${oneLine(messageOf(error), 160)}.`)
    }
  }
  const sorted = [...tools.values()].sort(byName)
  return { tools: sorted, prompts: prompts.map(toPrompt), hasResources: Boolean(offers.resources), resources, warnings }
}

/** They only help with typing, so a list that is slow, long or broken holds up no start. */
async function firstResources(ask: Ask): Promise<Listing['resources']> {
  const page = await within(
    RESOURCES_MS,
    ask('resources/list', {}).catch(() => undefined),
  )
  if (!page || page === TIMED_OUT) return []
  return [page.resources]
    .flat()
    .filter(isRecord)
    .slice(0, KEPT_RESOURCES)
    .map(({ uri, title, name, description }) => ({
      uri: String(uri),
      description: oneLine(String(title ?? description ?? name ?? ''), 100),
    }))
}

function toTool(tool: Record<string, unknown>): ListedTool {
  const { name, description, inputSchema } = tool
  if (typeof name !== 'string' || !name) throw new Error('it has no name')
  const isReadOnly = recordAt(tool, 'annotations').readOnlyHint === true
  return {
    name,
    description: String(description ?? '').slice(0, MAX_DESCRIPTION),
    parameters: usableSchema(inputSchema),
    isReadOnly,
    isTask: recordAt(tool, 'execution').taskSupport === 'required',
    definition: JSON.stringify({ description, inputSchema, readOnlyHint: isReadOnly }, withSortedKeys, 2),
  }
}

function toPrompt(prompt: Record<string, unknown>): ListedPrompt {
  const parameters = [prompt.arguments].flat().filter(isRecord)
  return {
    name: String(prompt.name),
    description: oneLine(String(prompt.description ?? ''), 200),
    parameters: parameters.map(({ name, required }) => ({ name: String(name), required: required === true })),
  }
}
