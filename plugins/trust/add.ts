import type { AdminContext } from '../../kit/command-api.ts'
import { confirm } from '../../lib/confirm.ts'
import { DscodeError } from '../../lib/errors.ts'
import { realFolder } from '../../lib/folder.ts'
import { visibleText } from '../../lib/terminal-text.ts'
import { counted } from '../../lib/words.ts'
import type { PinChange } from './api.ts'

type Context = AdminContext<{ yes: { type: 'boolean' } }, 'trust'>

const EARLY =
  'These files were accepted in dscode 0.1.0, where any failure of a PreToolUse hook denies the call. ' +
  "Accepted again, they follow Claude Code's exit codes, and a hook that exits with 1 lets the call go on:"

export async function addTrust({ args, services: { trust }, host, positional, print }: Context): Promise<void> {
  const workspace = realFolder(positional('folder') || host.workspace, 'Name a folder that exists.')
  const isRenewal = trust.list().some(recorded => recorded.workspace === workspace)
  const changes = await trust.changes(workspace)
  if (changes.length > 0) {
    const heading = `These files of ${workspace} can run code with your rights or instruct the model${isRenewal ? ', and have changed' : ''}:`
    show(heading, changes)
    // A script's first `trust add` does what --trust does. Only a change needs its explicit word.
    if (!args.yes && (isRenewal || changes.some(({ isUnreviewed }) => isUnreviewed) || process.stdin.isTTY))
      await requireYes()
  }
  const early = (await trust.earlyPins?.(workspace)) ?? []
  if (early.length > 0) {
    show(EARLY, early)
    // They are in force either way, so a no is no failure.
    if (args.yes || (await confirm('Accept them again?'))) changes.push(...early)
    else process.stderr.write('They keep the stricter rule. To accept them without a terminal, add --yes.\n')
  }
  trust.renew({ workspace, changes })
  const pinned = changes.map(({ path }) => path)
  const count = counted(pinned.length, 'file')
  const text = `${workspace} is trusted.${pinned.length > 0 ? ` Accepted ${count}.` : ''}`
  print({ json: { workspace, pinned }, text })
}

function show(heading: string, changes: PinChange[]): void {
  const report = [heading, ...changes.map(({ diff }) => diff.replaceAll('\r\n', '\n'))].join('\n\n')
  process.stderr.write(`${visibleText(report)}\n`)
}

async function requireYes(): Promise<void> {
  if (await confirm('Accept them?')) return
  const hint = process.stdin.isTTY ? undefined : 'Run this in a terminal, or add --yes.'
  throw new DscodeError('TRUST_DECLINED', {
    message: 'Nothing was accepted, so that code stays off and the earlier texts stay in force.',
    hint,
  })
}
