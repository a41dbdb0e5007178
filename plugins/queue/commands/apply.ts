import { DscodeError } from '../../../lib/errors.ts'
import { oneLine, visibleText } from '../../../lib/terminal-text.ts'
import { counted, firstFew } from '../../../lib/words.ts'
import { artifactOf, type Context, checkoutFor, namedJob } from './context.ts'
import type { applyFlags } from './flags.ts'
import { applyPatch } from './patch.ts'
import { underReview } from './reviewed.ts'
import { commandFor, idOf } from './wording.ts'

const HASH = /^([\da-f]{40}|[\da-f]{64})$/

type Applying = Context<typeof applyFlags, 'processes' | 'transactions' | 'trust' | 'textReview'>

/** A file's name may hold a line break. */
const shown = (path: string): string => visibleText(path).replaceAll('\n', '\\n')

export async function apply(context: Applying): Promise<void> {
  const { args, host, print } = context
  const { transactions, trust, textReview } = context.services
  const { queue, job } = await namedJob(context)
  const { checkout, remote } = await checkoutFor(context, job)
  const patch = await artifactOf(queue, job, 'patch')
  const { id, status, base = '' } = job
  if (!HASH.test(base)) {
    throw new DscodeError('PATCH_REFUSED', { message: "The job's result names no commit, so nothing was changed." })
  }

  const printsPatch = `${commandFor('show', job)} --patch`
  const { files, unreviewed, setAside } = await underReview(
    { checkout, workspace: host.workspace, trust, textReview, yes: args.yes },
    () => applyPatch({ checkout, transactions, home: host.home, printsPatch, remote, base, patch }),
  )
  const alreadyApplied = files.length === 0
  print({
    json: { id, status, files, alreadyApplied, unreviewed, setAside },
    text: alreadyApplied
      ? `The changes of job ${idOf(job)} are here already, so nothing was changed.`
      : [`Applied job ${idOf(job)} to ${counted(files.length, 'file')}:`, ...files.map(shown)].join('\n  '),
  })
  if (alreadyApplied) return
  if (status !== 'completed') {
    host.warn(
      `The job's goal was not met, so its work may be half done. It is ${status}: ${oneLine(job.detail ?? '', 300)}`,
    )
  }
  if (unreviewed.length > 0) {
    const names = firstFew(unreviewed.map(shown))
    host.warn(
      `Unreviewed: ${names}. dscode obeys the earlier text until you accept the change with "dscode trust add".`,
    )
  }
  for (const { path, keptAt } of setAside) {
    const why = `The new ${shown(path)} gives another program a command to run, so it was set aside: ${shown(keptAt)}`
    host.warn(`${why}\nIf you want it, run: ${commandFor('apply', job)} --yes`)
  }
}
