import { messageOf } from '../../lib/errors.ts'
import type { Dependencies } from './dependencies.ts'
import type { Slot } from './info.ts'
import { type Launch, resolveLaunch } from './launch.ts'
import type { Link } from './link.ts'
import type { InvalidServer, Server } from './servers.ts'

export function slotFor(
  deps: Dependencies,
  server: Server | InvalidServer,
  linkTo: (server: Server, launch: Launch) => Link,
): Slot {
  if (!server.entry) return { server, problem: server.problem }
  if (!server.entry.enabled) return { server }
  try {
    return { server, link: linkTo(server, resolveLaunch(deps, server)) }
  } catch (error) {
    return { server, problem: messageOf(error) }
  }
}
