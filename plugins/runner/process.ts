import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { runChild, verdictOf } from '../../kit/child-run.ts'
import { loopFlags } from '../../kit/run-options.ts'
import type { Outcome, Runner } from './api.ts'

type Request = Parameters<Runner['start']>[0]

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
    const ending = await runChild({
      command: 'loop',
      flags: [...loopFlags(job), ...patchFiles.map(file => `--patch=${file}`)],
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
    const usage = ending.result?.usage
    return { ...verdictOf(ending), ...(usage && { tokens: usage.inputTokens + usage.outputTokens }) }
  } finally {
    removePatches()
  }
}
