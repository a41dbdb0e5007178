import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { isAbsolute } from 'node:path'
import * as z from 'zod'
import { DscodeError } from '../../../lib/errors.ts'
import { realFolder } from '../../../lib/folder.ts'
import type { Dependencies } from './dependencies.ts'
import { method } from './method.ts'

const shownChanges = z.array(z.object({ path: z.string(), diff: z.string(), hash: z.string() }))

/** A path as a user types it. The service has no current folder that a relative one could mean. */
export function fullPath(typed: string): string {
  const path = typed.trim().replace(/^~(?=\/|$)/, homedir)
  if (isAbsolute(path)) return path
  throw new DscodeError('USAGE', { message: `"${typed}" is not a full path.`, hint: 'Begin it with / or ~/.' })
}

export function workspaceOf(typed: string): string {
  return realFolder(fullPath(typed), 'Check the path.')
}

export function projectMethods({ history, trust }: Dependencies) {
  return {
    'project.list': method(
      { search: z.string().optional(), archived: z.boolean().optional(), limit: z.int().min(1) },
      async ({ search, archived, limit }) => {
        const trusted = trust.list().map(({ workspace }) => workspace)
        const found = search?.trim() ? await history.list({ search, archived }) : undefined
        const projects = []
        for (const workspace of new Set([...(await history.workspaces()), ...trusted])) {
          const sessions =
            found?.filter(session => session.workspace === workspace) ??
            (await history.list({ workspace, archived, limit: limit + 1 }))
          const exists = existsSync(workspace)
          if (!exists && sessions.length === 0) continue
          const isTrusted = trust.isTrusted(workspace)
          projects.push({
            workspace,
            exists,
            isTrusted,
            sessions: sessions.slice(0, limit),
            hasMore: sessions.length > limit,
          })
        }
        return { projects, userHome: homedir() }
      },
    ),

    'project.inspect': method({ path: z.string() }, async ({ path }) => {
      const workspace = workspaceOf(path)
      return { workspace, isTrusted: trust.isTrusted(workspace), changes: await trust.changes(workspace) }
    }),

    'project.trust': method({ workspace: z.string(), changes: shownChanges }, ({ workspace, changes }) =>
      trust.renew({ workspace: workspaceOf(workspace), changes }),
    ),
  }
}
