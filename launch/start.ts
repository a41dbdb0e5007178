// The one way from overlays to running plugins, for the command line, the SDK and tests alike. It reads no argument or
// variable, listens for no signal and never ends the process: all that is its caller's.
import { join } from 'node:path'
import { compose, type Row } from '../host/compose.ts'
import { Host } from '../host/host.ts'
import type { Overlay } from '../host/overlay.ts'
import { builtInOverlay } from '../rows/built-in.ts'
import { moduleLoader } from '../rows/modules.ts'
import { configOnly, only, patchOverlay, userOverlay } from '../rows/overlays.ts'
import { withoutAbsentRows } from './absent-rows.ts'
import { withAddedPlugins } from './added-plugins.ts'
import { rowsOfLoneFrontEnd } from './alone.ts'
import type { Composition, Opening, StartRequest, Surroundings } from './api.ts'
import { openingOf } from './opening.ts'
import { applyTrust, projectOverlay } from './project-overlay.ts'

/** They start first, since the workspace and its trust decide what the other overlays are. */
const STATE_ROWS = ['store', 'sessions', 'trust']

/** A Host with no plugins yet. It exists before `startHost`, so that a start can be stopped half-way. */
export function createHost({ home, stdout, importModule, modules }: Surroundings): Host {
  return new Host({ home, workspace: '', stdout, loadModule: moduleLoader(importModule, modules) })
}

/** Composes the rows and starts them. The caller then fires `host.hooks.ready`, and at the end calls `host.stop`. */
export async function startHost(host: Host, request: StartRequest): Promise<Opening & { rows: Row[] }> {
  const composed = await rowsFor(host, request)
  if (!('isDryRun' in request && request.isDryRun)) await host.start(composed.rows)
  return composed
}

async function rowsFor(host: Host, request: StartRequest): Promise<Opening & { rows: Row[] }> {
  if (!('services' in request || 'usersPlugins' in request)) return composeAll(host, request)
  const workspace = request.folder
  host.workspace = workspace
  if ('services' in request) {
    return { workspace, rows: await (await import('./service-rows.ts')).rowsOfServices(host, request.services) }
  }
  const builtIn = [await builtInOverlay('base.yml'), await builtInOverlay('run.yml')]
  const rows = await rowsOfWholeHost(host, builtIn, [await userOverlay(host.home)])
  const hasPlugins = rows.some(({ name, disabled }) => !disabled && !name.startsWith('dscode:'))
  return { workspace, rows: hasPlugins ? rows : [] }
}

/** From the bottom: the manifest, the command's overlay, added plugins, the user's, the project's, patches, flags. */
async function composeAll(host: Host, request: Composition): Promise<Opening & { rows: Row[] }> {
  const { commandOverlay, patches = [], alone, isDryRun } = request
  const allowed = (overlays: Overlay[]): Overlay[] => (alone && !alone.replaceable ? configOnly(overlays) : overlays)
  const builtIn = [await builtInOverlay('base.yml'), commandOverlay ? await builtInOverlay(commandOverlay) : []]
  const below = allowed([await userOverlay(host.home)])
  const above = allowed(
    await Promise.all(patches.map(patch => (typeof patch === 'string' ? patchOverlay(patch) : patch))),
  )

  const startState = (): Promise<void> => {
    const changes = isDryRun ? configOnly([...below, ...above]) : [...below, ...above]
    return host.start(compose(only([...builtIn, ...changes], id => STATE_ROWS.includes(id))))
  }
  if (!isDryRun || request.resume || request.continues) await startState()
  const opening = openingOf(host, request)
  host.workspace = opening.workspace
  // Trust is recorded here and not handed on, since a client may go on to open other projects.
  if (!isDryRun) await applyTrust(host, request)
  if (request.worktree && !isDryRun) await moveToWorktree(host, opening, request)
  const project = alone ? [] : await projectOverlay(host, request, { builtIn, startState })
  const patchFiles = patches.filter(patch => typeof patch === 'string')
  host.overlayFiles = [join(host.home, 'config.yml'), ...project.slice(0, 1).map(({ source }) => source), ...patchFiles]
  host.flags = [...(request.flags ?? [])]

  const rest = [...below, project, ...above, ...(request.topmost?.(opening) ?? [])]
  const rows = alone
    ? await rowsOfLoneFrontEnd(host, alone, [...builtIn, ...rest])
    : await rowsOfWholeHost(host, builtIn, rest)
  return { ...opening, rows }
}

/** The worktree inherits the trust of its repository. */
async function moveToWorktree(host: Host, opening: Opening, { worktree = {} }: Composition): Promise<void> {
  opening.workspace = (await import('./worktree.ts')).createWorktree(host, worktree)
  host.workspace = opening.workspace
}

async function rowsOfWholeHost(host: Host, builtIn: Overlay[], rest: Overlay[]): Promise<Row[]> {
  return compose(await withoutAbsentRows(host.home, await withAddedPlugins(host, builtIn, rest)))
}
