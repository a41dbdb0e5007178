import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { runChild } from '../../kit/child-run.ts'
import type { Reason, ResultRecord } from '../exec/api.ts'
import type { Outcome, Runner } from './api.ts'
import { loopFlags } from './flags.ts'

type Request = Parameters<Runner['start']>[0]

const STATUSES: Record<Reason, Outcome['status']> = {
  completed: 'completed',
  blocked: 'blocked',
  aborted: 'interrupted',
  error: 'failed',
  timeout: 'failed',
  'max-tokens': 'failed',
}

/** Does a job in a `dscode loop` process of its own. */
export async function runInProcess(home: string, { job, signal, onSession }: Request): Promise<Outcome> {
  const folder = join(home, 'run', `patches-${job.runId}`)
  const removePatches = (): void => rmSync(folder, { recursive: true, force: true })
  try {
    const patchFiles = (job.options.patches ?? []).map((text, index) => {
      const file = join(folder, `patch-${index + 1}.yml`)
      mkdirSync(folder, { recursive: true, mode: 0o700 })
      writeFileSync(file, text)
      return file
    })
    const { result, killedBy, complaint } = await runChild({
      command: 'loop',
      flags: loopFlags(job, patchFiles),
      prompt: job.prompt,
      workspace: job.workspace,
      home,
      timeoutSeconds: job.options.timeoutSeconds,
      signal,
      onRecord(record) {
        if (record.type !== 'session') return
        // By now it has read them, and from here on a crash leaves none behind.
        removePatches()
        onSession(record.sessionId)
      },
    })
    return result ? outcomeOf(result) : { status: killedBy ? 'interrupted' : 'failed', detail: complaint }
  } finally {
    removePatches()
  }
}

function outcomeOf({ reason, error, text, usage, denied, goal }: ResultRecord): Outcome {
  const refusals = denied.length > 0 ? `Denied: ${[...new Set(denied.map(({ name }) => name))].join(', ')}.` : ''
  const obstacle = reason === 'blocked' && !error ? goal?.reason : undefined
  const detail = [obstacle, error ?? text, refusals].filter(Boolean).join('\n')
  return { status: STATUSES[reason], detail, tokens: usage.inputTokens + usage.outputTokens }
}
