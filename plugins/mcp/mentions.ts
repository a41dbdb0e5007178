// `@server:uri` in a message attaches that resource.
import { attachedFile } from '../../client/transcript.ts'
import { messageOf } from '../../lib/errors.ts'
import { RESOURCE_NAME, resourceMentionsIn } from '../../lib/resource-mention.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import { untrusted } from '../../lib/untrusted.ts'
import type { Turn } from '../agent/api.ts'
import type { Mention } from '../commands/api.ts'
import type { InputPart } from '../models/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Dependencies } from './dependencies.ts'
import type { Link } from './link.ts'
import { readersOf, readResource } from './tools.ts'

const MOST_RESOURCES = 10
const MOST_TEXT_BYTES = 100_000
const MOST_IMAGES = 5

interface Servers {
  deps: Dependencies
  links: Link[]
}

function namesIn(message: string): string[] {
  return [...new Set(resourceMentionsIn(message).map(({ name }) => name))]
}

/** Why the session may not read this server's resources, if it may not. */
async function obstacle({ deps, links }: Servers, link: Link, session: Session): Promise<string | undefined> {
  const tool = readersOf(links).get(link)
  if (!tool) return link.problem ?? 'that server offers no resources, or they are turned off.'
  return (await deps.permissions?.deniesTool?.({ session, tool })) ? `a rule denies ${tool}.` : undefined
}

/** The resources that a message names. The user is told of each that is left out. */
export async function attachmentsFor(message: string, turn: Turn, servers: Servers): Promise<InputPart[]> {
  const parts: InputPart[] = []
  const tell = (text: string): void => turn.session.notify({ text, actor: 'plugin:mcp' })
  const names = namesIn(message)
  if (names.length > MOST_RESOURCES) tell(`Only the first ${MOST_RESOURCES} resources of a message are attached.`)
  for (const name of names.slice(0, MOST_RESOURCES)) {
    try {
      parts.push(...(await read(name, turn, servers)))
    } catch (error) {
      turn.signal.throwIfAborted()
      tell(`@${oneLine(name, 200)} was not attached: ${messageOf(error)}`)
    }
  }
  return parts
}

async function read(name: string, { session, signal }: Turn, servers: Servers): Promise<InputPart[]> {
  const [, server, uri] = RESOURCE_NAME.exec(name) ?? []
  const link = servers.links.find(link => link.server.name === server)
  if (!link) throw new Error(`no MCP server "${server}" is on. See "dscode mcp list".`)
  // The turn may have gone on without a slow server.
  if (link.starting) await link.use(signal, async () => {})
  const why = await obstacle(servers, link, session)
  if (why) throw new Error(why)
  const { output, images = [] } = await link.use(signal, instance =>
    readResource(instance, { uri }, { signal, session }),
  )
  if (Buffer.byteLength(output) > MOST_TEXT_BYTES) throw new Error(`it is larger than ${MOST_TEXT_BYTES / 1000} KB.`)
  if (images.length > MOST_IMAGES) throw new Error(`it has more than ${MOST_IMAGES} images.`)
  return [attachedFile(name, untrusted({ source: `MCP server ${server}`, text: link.mask(output) })), ...images]
}

/** From each server's last listing, so that typing starts none. */
export async function completions(session: Session, servers: Servers): Promise<Mention[]> {
  const mentions: Mention[] = []
  for (const link of servers.links) {
    if (!link.offer?.resources?.length || (await obstacle(servers, link, session))) continue
    for (const { uri, description } of link.offer.resources) {
      const name = link.mask(`${link.server.name}:${uri}`)
      const word = [`@${name}`, `@"${name}"`].find(word => namesIn(word)[0] === name)
      if (word && !/\p{C}/u.test(word)) mentions.push({ word, description: link.mask(description) })
    }
  }
  return mentions
}
