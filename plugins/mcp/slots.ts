import { messageOf } from '../../lib/errors.ts'
import type { Slot } from './info.ts'
import { type Launch, resolveLaunch } from './launch.ts'
import type { Link } from './link.ts'
import type { Parts } from './parts.ts'
import type { InvalidServer, Server } from './servers.ts'

export function slotFor(
  parts: Parts,
  server: Server | InvalidServer,
  linkTo: (server: Server, launch: Launch) => Link,
): Slot {
  if (!server.entry) return { server, problem: server.problem }
  if (!server.entry.enabled) return { server }
  try {
    return { server, link: linkTo(server, resolveLaunch(parts, server)) }
  } catch (error) {
    return { server, problem: messageOf(error) }
  }
}
