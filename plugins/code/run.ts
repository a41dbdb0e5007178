import { on } from 'node:events'
import { join } from 'node:path'
import { Worker } from 'node:worker_threads'
import { messageOf } from '../../lib/errors.ts'
import { packageRoot } from '../../lib/package-root.ts'
import { untrusted } from '../../lib/untrusted.ts'
import { counted } from '../../lib/words.ts'
import type { ToolContext, ToolResult } from '../tools/api.ts'
import { Calls } from './calls.ts'
import { startClock } from './clock.ts'
import type { FromScript, Script } from './messages.ts'

/** Room for QuickJS to reach its own stack limit, which it reports as an ordinary error. */
const STACK_MEGABYTES = 16

/** Runs a script in a thread of its own, so that a busy loop holds up nothing else. */
export async function runScript(script: Script, context: ToolContext): Promise<ToolResult> {
  const { timeoutSeconds } = script.limits
  const timeout = new AbortController()
  const signal = AbortSignal.any([context.signal, timeout.signal])
  const worker = new Worker(join(packageRoot, 'dist/entries/script.cjs'), {
    workerData: script,
    env: {},
    resourceLimits: { stackSizeMb: STACK_MEGABYTES },
  })
  const stopClock = startClock(context.session, timeoutSeconds * 1000, () => timeout.abort())
  const calls = new Calls(script, context, signal)
  let printed = ''
  let error: string | undefined
  let heard = 0
  try {
    for await (const [message] of on(worker, 'message', { signal }) as AsyncIterable<[FromScript]>) {
      if (message.type === 'print') printed += message.text
      else if (message.type === 'call') calls.add(message, answer => worker.postMessage(answer))
      else {
        error = message.error
        heard = message.heard
        break
      }
    }
  } catch (cause) {
    error = context.signal.aborted ? '' : messageOf(cause)
  }
  await Promise.all([calls.finish({ dropWaiting: error !== undefined }), worker.terminate()])
  stopClock()
  if (timeout.signal.aborted) error = `The script was stopped after ${timeoutSeconds} s.`

  // A script that ended well may not have waited for its last calls.
  const problems = error === undefined ? calls.failuresAfter(heard) : [error]
  const text = printed.trimEnd()
  const output = calls.metUntrusted && text ? untrusted({ source: 'code', text }) : text
  const summary = counted(calls.made, 'call')
  return {
    ok: problems.length === 0 && !signal.aborted,
    output: [output, ...problems].filter(Boolean).join('\n'),
    details: { summary },
  }
}
