import { join, resolve } from 'node:path'
import { compose } from '../host/compose.ts'
import type { Host } from '../host/host.ts'
import type { Layer } from '../host/overlay.ts'
import type { FrontEnd } from '../kit/command-api.ts'
import { DscodeError } from '../lib/errors.ts'
import { realFolder } from '../lib/folder.ts'
import { STAGE } from '../lib/stages.ts'
import type { OpenOptions } from '../plugins/agent/api.ts'
import type { SessionInfo } from '../plugins/sessions/api.ts'
import { builtInLayer } from '../rows/built-in.ts'
import { configOnly, flagLayer, only, patchLayer, userLayer } from '../rows/layers.ts'
import { rowsOfLoneFrontEnd } from './alone.ts'
import { hostFlags, type LaunchArgs } from './launch-flags.ts'
import type { Invocation } from './parse.ts'
import { applyTrustFlags, projectLayer } from './project-layer.ts'
import { sessionFlagGroups } from './session-flags.ts'
import { rowsOfWholeHost } from './whole-host.ts'

/** They start first, since the workspace and its trust decide what the other layers are. */
const STATE_ROWS = ['store', 'sessions', 'trust']

/** Starts every row, or prints them under `--dump-config`. Returns whether they were started. */
export async function launch(host: Host, command: FrontEnd, invocation: Invocation): Promise<boolean> {
  const { args: given, words } = invocation
  const args = given as LaunchArgs
  const alone = args['dump-config'] ? undefined : command.alone
  const allowed = (layers: Layer[]): Layer[] => (alone && !alone.replaceable ? configOnly(layers) : layers)
  const builtIn = [await builtInLayer('base.yml'), command.overlay ? await builtInLayer(command.overlay) : []]
  const below = allowed([await userLayer(host.home)])
  const assigned = args.set?.length ? (await import('../rows/assignments.ts')).setLayer(args.set) : []
  const above = allowed([...(await Promise.all((args.patch ?? []).map(patchLayer))), assigned])

  const startState = (): Promise<void> => {
    const changes = args['dump-config'] ? configOnly([...below, ...above]) : [...below, ...above]
    return host.start(compose(only([...builtIn, ...changes], id => STATE_ROWS.includes(id))))
  }
  const folder = realFolder(args.cwd ?? '.', 'Give --cwd a folder that exists.')
  if (!args['dump-config'] || args.resume || args.continue) await startState()
  const resumed = command.opensSession ? sessionToResume(host, args, folder) : undefined
  host.workspace = resumed && !args.cwd ? storedWorkspace(host, resumed, folder) : folder
  // Trust is recorded here and not handed on, since a client may go on to open other projects.
  if (alone) await applyTrustFlags(host, args)
  const project = alone ? [] : await projectLayer(host, args, { builtIn, startState })
  host.overlayFiles = [
    join(host.home, 'config.yml'),
    ...project.slice(0, 1).map(({ source }) => source),
    ...(args.patch ?? []).map(file => resolve(file)),
  ]

  const chosen = command.opensSession ? sessionFlagGroups.map(group => group.apply(given)) : []
  const session: OpenOptions = {
    sessionId: resumed?.id,
    cwd: host.workspace,
    settings: Object.assign({}, ...chosen.map(({ settings }) => settings)),
    overrides: Object.assign({}, ...chosen.map(({ overrides }) => overrides)),
  }
  host.flags = flagsThatCompose(command, invocation)
  const flags = [
    ...chosen.map(({ rows }) => rows),
    command.rows?.({ args: given, words, session, hostFlags: host.flags }),
  ]
  const rest = [...below, project, ...above, ...flags.map(configs => flagLayer(configs ?? {}))]
  const rows = alone
    ? await rowsOfLoneFrontEnd(host, alone, [...builtIn, ...rest])
    : await rowsOfWholeHost(host, builtIn, rest)
  if (args['dump-config']) host.stdout.write((await import('../host/format.ts')).formatRows(rows))
  else await host.start(rows)
  const { perform } = command
  if (perform) {
    host.hooks.ready.tapPromise({ name: 'cli', stage: STAGE.runFrontEnd }, async () => {
      const isRunning = (id: string): boolean => host.rows.some(row => row.id === id && row.state === 'running')
      const service = host.service.bind(host)
      host.exit({ code: await perform({ args: given, words, session, host, service, isRunning }) })
    })
  }
  return !args['dump-config']
}

/** Settings travel with the session, so another Host needs only the flags that make its rows. */
function flagsThatCompose({ opensSession, alone }: FrontEnd, { args, typed }: Invocation): string[] {
  const { cwd, trust, 'dump-config': dump, ...general } = hostFlags
  const groups = sessionFlagGroups.filter(group => opensSession && flagLayer(group.apply(args).rows ?? {}).length > 0)
  return [general, ...groups.map(({ flags }) => flags)]
    .flatMap(typed)
    .filter(flag => !alone?.rows.some(id => flag.startsWith(`--set=${id}.`)))
}

function sessionToResume(host: Host, args: LaunchArgs, folder: string): SessionInfo | undefined {
  if (args.resume && args.continue) {
    throw new DscodeError('USAGE', { message: 'Give either --resume or --continue, not both.' })
  }
  if (args.resume) return host.service('sessions').find(args.resume)
  if (!args.continue) return undefined
  const latest = host.service('sessions').latest(folder)
  if (latest) return latest
  const hint = 'Leave out --continue to start one.'
  throw new DscodeError('SESSION_UNKNOWN', { message: `There is no session to continue in ${folder}.`, hint })
}

function storedWorkspace(host: Host, { workspace }: SessionInfo, current: string): string {
  const folder = realFolder(workspace, 'The session worked there; if it has moved, name the new place with --cwd.')
  if (folder !== current) host.warn(`This session works in ${folder}, not in the current folder.`)
  return folder
}
