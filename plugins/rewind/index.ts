import { existsSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { codeOf, messageOf } from '../../lib/errors.ts'
import { gitFoldersOf, topOf } from '../../lib/repository.ts'
import { STAGE } from '../../lib/stages.ts'
import type { Rewind } from './api.ts'
import type { AgentDependencies } from './dependencies.ts'
import { isLargeIndex, pendingFile, repositoryOf, sharedIndex } from './places.ts'
import type { Recorder } from './recorder.ts'
import { isSweepDue } from './upkeep.ts'

function needsPreparing(home: string, root: string): boolean {
  const top = topOf(root)
  const folders = top && gitFoldersOf(top)
  const isLarge = folders && isLargeIndex(join(folders.own, 'index'))
  return Boolean(isLarge) && !existsSync(sharedIndex(repositoryOf(home, root)))
}

export default definePlugin({
  name: 'rewind',
  needs: ['processes', 'sessions', 'secrets'],
  uses: ['agent', 'tools', 'commands', 'transactions', 'permissions', 'history'],
  provides: ['rewind'],
  config: z.strictObject({
    /** A larger file is left out of snapshots. */
    maxFileBytes: z.int().positive().default(10_000_000),
    /** The most that one scan of the workspace may copy. */
    maxTotalBytes: z.int().positive().default(2_000_000_000),
    /** The time limit of one scan. */
    timeoutSeconds: z.number().positive().max(3600).default(120),
    /** How long a snapshot is kept. Those of 0.1.0 age from the upgrade. */
    maxAgeDays: z.number().positive().default(30),
    /** The size of all snapshots together. The oldest go first, and the newest always stays. */
    maxStoredBytes: z.int().positive().default(5_000_000_000),
  }),
  setup(context, config) {
    const { agent, tools, commands, transactions, history } = context
    const deps = { ...context, config }
    if (agent && tools && commands && transactions) workInSessions({ ...deps, agent, tools, commands, transactions })
    const rewind: Rewind = {
      changes: async ({ id }) => (await import('./stored.ts')).storedChanges(deps, id),
      diff: async file => (await import('./stored.ts')).storedDiff(deps, file),
      forget: async session => (await import('./sweep.ts')).forget(deps, session),
      forgetWorkspace: workspace => rm(repositoryOf(deps.host.home, workspace), { recursive: true, force: true }),
    }
    history?.hooks.deleted.tapPromise('rewind', rewind.forget)
    return { rewind }
  },
})

function workInSessions(deps: AgentDependencies): void {
  const { host, agent, tools, commands, config } = deps
  let loading: Promise<Recorder> | undefined
  const recorder = (): Promise<Recorder> =>
    (loading ??= import('./recorder.ts').then(({ Recorder }) => new Recorder(deps)))

  tools.hooks.before.tapPromise('rewind', async call => {
    if (call.action.effect === 'write' || call.action.effect === 'execute') await (await recorder()).before(call)
  })
  // The user can make a job of any command.
  tools.hooks.result.tapPromise('rewind', async (result, { session }) => {
    if (result.details?.job !== undefined) (await loading)?.activityOf(session)?.noteJob()
    return result
  })
  agent.hooks.request.tapPromise('rewind', async (request, turn) => {
    ;(await loading)?.activityOf(turn.session)?.rest(turn.session)
    return request
  })
  agent.hooks.thinking.tapPromise('rewind', async (turn, over) => {
    const isFirstScanDue = turn.steps === 0 && needsPreparing(host.home, turn.session.cwd)
    const loaded = await (isFirstScanDue ? recorder() : loading)
    if (over.aborted) return
    if (isFirstScanDue) loaded?.prepare(turn, over)
    await loaded?.watchForSaves(turn.session, over)
  })
  // Other taps may run commands of their own when the model has finished.
  agent.hooks.turnEnd.tapPromise({ name: 'rewind', stage: STAGE.recordChanges }, async ({ session }) => {
    ;(await loading)?.activityOf(session)?.start(session)
    return undefined
  })
  // Ahead of other taps, which may report the turn or change files themselves.
  agent.hooks.turnDone.tapPromise({ name: 'rewind', stage: STAGE.recordChanges }, async (_ending, turn) => {
    await (await loading)?.after(turn.session)
    if (isSweepDue(host.home, config.maxStoredBytes)) await (await import('./sweep.ts')).sweep(deps)
  })
  // After the taps that may mend it without a rewind.
  agent.hooks.failure.tapPromise({ name: 'rewind', stage: STAGE.offerRewind }, async (error, turn) => {
    if (codeOf(error) !== 'MODEL_FILTERED' || turn.session.parent) return undefined
    const advice = (await import('./way-out.ts')).wayOut(turn.session)
    if (advice) turn.end({ reason: 'error', message: `${messageOf(error)} ${advice}` })
    return advice ? true : undefined
  })
  agent.hooks.open.tapPromise('rewind', async session => {
    if (existsSync(pendingFile(host.home, session.id))) await (await recorder()).recover(session)
  })

  commands.add({
    name: 'rewind',
    description: 'Go back to before an earlier turn: the conversation, the files, or both',
    usage: '[TURN|undo] [both|conversation|files] | file PATH [--undo]',
    run: async command => (await import('./rewind-command.ts')).rewindCommand(deps, command),
  })
  commands.add({
    name: 'diff',
    description: 'Show what this session has changed in the files',
    usage: '[TURN]',
    run: async command => (await import('./diff-command.ts')).diffCommand(deps, command),
  })
}
