// `dscode/sdk`: the agent of `dscode exec`, inside a program of yours.
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { packageRoot } from '../lib/package-root.ts'
import type { AgentOptions, EmbeddedAgent } from './agent-api.ts'
import type * as embedded from './embedded.ts'

export type { Answer, Approval } from '../plugins/approvals/api.ts'
export type { ExecRecord, ResultRecord } from '../plugins/exec/api.ts'
export type { AskedQuestion } from '../plugins/questions/api.ts'
export type { AgentOptions, EmbeddedAgent, OverlayEntry, PluginObject, PluginRow, RunOptions } from './agent-api.ts'
// So that this entry alone gives a plugin object the types of every service.
export type {} from './plugin.ts'

/** Starts a Host in this process. Rejects, and leaves nothing running, where `exec` would fail to start. */
export async function createAgent(options: AgentOptions = {}): Promise<EmbeddedAgent> {
  // The work is in the command's own bundle, where import() throws, so it borrows this one.
  const { loadSdk } = createRequire(import.meta.url)(join(packageRoot, 'bin/bundle.cjs')) as {
    loadSdk(): typeof embedded
  }
  return loadSdk().startAgent(options, specifier => import(specifier))
}
