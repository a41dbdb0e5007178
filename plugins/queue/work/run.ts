import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { HostService } from '../../../host/api.ts'
import { type ChildEnding, CONFINED, runChild } from '../../../kit/child-run.ts'
import { loopFlags } from '../../../kit/run-options.ts'
import { oneLine } from '../../../lib/terminal-text.ts'
import type { ExecRecord } from '../../exec/api.ts'
import type { JobConfig } from '../../queue-job/api.ts'
import type { JobOptions, JobRequest } from '../api.ts'
import { JOB_FLAGS } from '../request.ts'
import type { Database } from './database.ts'

export interface JobRun {
  request: JobRequest
  /** As the ceiling has admitted them. */
  options: JobOptions
  models: string[]
  database: Database
  env: Record<string, string>
  host: HostService
  /** For files that the agent must not reach. */
  folder: string
  workspace: string
  signal: AbortSignal
  onRecord(record: ExecRecord): void
}

const LINE_WIDTH = 200
/** Untrue of a job, whose attempts' copies go with its clone. */
const KEPT_COPIES = 'Kept for "dscode worktree'
/** Notes would pass from job to job. The others start programs in the workspace, which may obey the files there. */
const ROWS_OFF = ['memory', 'hooks', 'mcp', 'lsp']
const ROWS_ON = ['trust', 'secrets', 'approvals', 'permissions', 'sandbox', 'limits']
/** What the worker's config.yml grants is for its owner's own sessions. Null takes a key back to its default. */
const NO_GRANTS = {
  permissions: { preset: null, allow: null, allowHosts: null, allowPrivateHosts: null, passEnv: null },
  sandbox: { mode: null, allowPorts: null, extraPorts: null, publishPorts: null },
  subagents: { programs: null },
}

export function runLoop(run: JobRun): Promise<ChildEnding> {
  const { request, database, folder, host } = run
  const { timeoutSeconds, ...options } = run.options
  const config: JobConfig = { models: run.models, hidden: database.files }
  const patch = join(folder, '.job.json')
  writeFileSync(
    patch,
    JSON.stringify([
      ...ROWS_OFF.map(id => ({ id, disabled: true })),
      ...ROWS_ON.map(id => ({ id, disabled: false })),
      ...Object.entries(NO_GRANTS).map(([id, config]) => ({ id, config })),
      { id: 'queue-job', disabled: false, config },
    ]),
  )
  const { automation } = request
  const origin = automation && { automationId: automation.id, event: automation.event }
  return runChild({
    ...run,
    command: 'loop',
    home: host.home,
    hasOwnGroup: true,
    flags: [
      // The worker's own, which may name its connections. The first of the files is its config.yml.
      ...host.overlayFiles.slice(1).map(file => `--patch=${file}`),
      ...host.flags.filter(flag => flag.startsWith('--set=')),
      ...loopFlags({ ...origin, options }, JOB_FLAGS),
      ...CONFINED,
      ...(database.host ? [`--deny=host(${database.host})`] : []),
      `--patch=${patch}`,
    ],
    prompt: request.goal,
    timeoutSeconds,
  })
}

/** `mask` comes before the cut, which could leave half a secret. */
export function progressLine(record: ExecRecord, mask: (text: string) => string): string | undefined {
  const text = progressText(record)
  return text ? oneLine(mask(text), LINE_WIDTH) : undefined
}

function progressText(record: ExecRecord): string | undefined {
  switch (record.type) {
    case 'session':
      return `Working with ${record.provider}/${record.model}.`
    case 'tool':
      return `${record.name} ${Object.values(record.arguments).find(value => typeof value === 'string') ?? ''}`
    case 'tool_result':
      return record.ok ? undefined : `${record.name} failed: ${record.output}`
    case 'notice':
      return record.text.startsWith(KEPT_COPIES) ? undefined : record.text
    default:
      return undefined
  }
}
