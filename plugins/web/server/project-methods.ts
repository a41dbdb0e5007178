import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { isAbsolute } from 'node:path'
import * as z from 'zod'
import { searchFiles } from '../../../client/file-search.ts'
import { DscodeError } from '../../../lib/errors.ts'
import { realFolder } from '../../../lib/folder.ts'
import { trialsFolder } from '../../../lib/home.ts'
import { isInside, realOrGiven } from '../../../lib/real-path.ts'
import type { SessionSummary } from '../../history/api.ts'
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

export function projectMethods({ host, history, sessions, trust }: Dependencies) {
  async function searchEverywhere(search: string): Promise<SessionSummary[]> {
    return [...(await history.list({ search })), ...(await history.list({ search, archived: true }))]
  }

  /** The history leaves out closed sessions that have nothing in them, though a browser may have a draft for one. */
  async function unlisted(ids: string[]): Promise<SessionSummary[]> {
    const unused = sessions
      .list({ ids, topLevel: true })
      .filter(({ hasMessage, claimedBy }) => !hasMessage && !claimedBy)
    return (await Promise.all(unused.map(({ id }) => history.get(id)))).filter(({ title }) => !title)
  }

  return {
    'project.list': method(
      {
        search: z.string().optional(),
        archived: z.boolean().default(false),
        limit: z.int().min(1),
        drafts: z.array(z.string()).default([]),
        /** One that the page remembers, and that may be gone. */
        folder: z.string().default(''),
      },
      async ({ search, archived, limit, drafts, folder }) => {
        const trusted = trust.list().map(({ workspace }) => workspace)
        const found = search?.trim() ? await searchEverywhere(search) : undefined
        const drafted = (await unlisted(drafts)).filter(session => session.archived === archived)
        const projects = []
        for (const workspace of new Set([...(await history.workspaces()), ...trusted])) {
          const isHere = (session: SessionSummary): boolean => session.workspace === workspace
          const sessions = found?.filter(isHere) ?? [
            ...drafted.filter(isHere),
            ...(await history.list({ workspace, archived, limit: limit + 1 })),
          ]
          const exists = existsSync(workspace)
          // An evaluation leaves the sessions of hundreds of throwaway copies, which only a search should bring up.
          const wasThrowaway = !found && isInside(realOrGiven(trialsFolder(host.home)), workspace)
          if (wasThrowaway || (!exists && sessions.length === 0)) continue
          const isTrusted = trust.isTrusted(workspace)
          projects.push({
            workspace,
            exists,
            isTrusted,
            sessions: sessions.slice(0, limit),
            hasMore: sessions.length > limit,
          })
        }
        return { projects, userHome: homedir(), hasFolder: existsSync(folder) }
      },
    ),

    'project.files': method({ workspace: z.string(), query: z.string() }, ({ workspace, query }) =>
      searchFiles(workspaceOf(workspace), query),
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
