import { resolve } from 'node:path'
import type { Host } from '../host/host.ts'
import type { FrontEnd } from '../kit/command-api.ts'
import type { Opening } from '../launch/api.ts'
import { startHost } from '../launch/start.ts'
import { realFolder } from '../lib/folder.ts'
import { STAGE } from '../lib/stages.ts'
import type { OpenOptions } from '../plugins/agent/api.ts'
import { flagOverlay } from '../rows/overlays.ts'
import { hostFlags, type LaunchArgs } from './launch-flags.ts'
import type { Invocation } from './parse.ts'
import { sessionFlagGroups } from './session-flags.ts'

/** Starts the Host that a front end's flags describe, or prints its rows. Returns whether it was started. */
export async function launch(host: Host, command: FrontEnd, invocation: Invocation): Promise<boolean> {
  const { args: given, words } = invocation
  const args = given as LaunchArgs
  const isDryRun = args['dump-config']
  const chosen = command.opensSession ? sessionFlagGroups.map(group => group.apply(given)) : []
  const flags = flagsThatCompose(command, invocation)
  const needsRows = chosen.flatMap(each => each.needsRows ?? [])
  const sessionOf = ({ sessionId, workspace }: Opening): OpenOptions => ({
    sessionId,
    cwd: workspace,
    settings: Object.assign({}, ...chosen.map(({ settings }) => settings)),
    overrides: Object.assign({}, ...chosen.map(({ overrides }) => overrides)),
    ...(needsRows.length > 0 && { needsRows }),
  })

  const assigned = args.set?.length ? (await import('../rows/assignments.ts')).setOverlay(args.set) : []
  const started = await startHost(host, {
    folder: realFolder(args.cwd ?? '.', 'Give --cwd a folder that exists.'),
    isChosen: args.cwd !== undefined,
    ...(command.opensSession && { resume: args.resume, continues: args.continue }),
    ...(command.flags?.worktree && (args.worktree || args.branch) && { worktree: { branch: args.branch } }),
    trust: args.trust,
    withoutProjectCode: args['no-project-code'] === true || args['project-code'] === false,
    commandOverlay: command.overlay,
    patches: [...(args.patch ?? []).map(file => resolve(file)), assigned],
    topmost: opening => [
      ...chosen.map(({ rows }) => flagOverlay(rows ?? {})),
      flagOverlay(command.rows?.({ args: given, words, session: sessionOf(opening), hostFlags: flags }) ?? {}),
    ],
    flags,
    alone: isDryRun ? undefined : command.alone,
    isDryRun,
  })
  if (isDryRun) host.stdout.write((await import('../host/format.ts')).formatRows(started.rows))

  const { perform } = command
  if (perform) {
    host.hooks.ready.tapPromise({ name: 'cli', stage: STAGE.runFrontEnd }, async () => {
      const isRunning = host.isRunning.bind(host)
      const service = host.service.bind(host)
      host.exit({ code: await perform({ args: given, words, session: sessionOf(started), host, service, isRunning }) })
    })
  }
  return !isDryRun
}

/** Settings travel with the session, so another Host needs only the flags that make its rows. */
function flagsThatCompose({ opensSession, alone }: FrontEnd, { args, typed }: Invocation): string[] {
  const { cwd, trust, 'dump-config': dump, ...general } = hostFlags
  const groups = sessionFlagGroups.filter(group => opensSession && flagOverlay(group.apply(args).rows ?? {}).length > 0)
  return [general, ...groups.map(({ flags }) => flags)]
    .flatMap(typed)
    .filter(flag => !alone?.rows.some(id => flag.startsWith(`--set=${id}.`)))
}
