import { confirm } from '../../lib/confirm.ts'
import { messageOf, usageError } from '../../lib/errors.ts'
import { visibleText } from '../../lib/terminal-text.ts'
import { readClaude } from './claude.ts'
import { readCodex } from './codex.ts'
import type { Context } from './dependencies.ts'
import { Findings, type Item } from './item.ts'
import { withoutKeys } from './keys.ts'
import { describeItem, describeOutcome, type Outcome, summary } from './wording.ts'

const READERS = new Map([
  ['claude', readClaude],
  ['codex', readCodex],
])

/** `show` changes nothing. */
type Mode = 'ask' | 'copy' | 'show'

export async function runImport(context: Context): Promise<number> {
  const { args, host, print } = context
  const findings = find(context)
  const canAsk = process.stdin.isTTY && host.stdout.isTerminal && !args.json
  const mode = args['dry-run'] ? 'show' : args.yes ? 'copy' : canAsk ? 'ask' : 'show'
  const say = (text: string): void => void (args.json || host.stdout.write(`${visibleText(text)}\n`))

  const items = []
  for (const item of chosen(findings.items, context)) {
    say(describeItem(item))
    const outcome = await settle(item, mode, args['with-keys']).catch(
      (error): Outcome => ({ status: 'failed', error: withoutKeys(messageOf(error), 'hidden').value }),
    )
    say(`  ${describeOutcome(item, outcome)}\n`)
    const { id, source, value, keys, notes } = item
    items.push({ id, source, value, keys, notes, ...outcome })
  }
  const unused = findings.unused.map(({ source, what }) => ({ source, what: withoutKeys(what, 'hidden').value }))
  const { problems } = findings
  say(summary({ outcomes: items, unused }))
  for (const problem of problems) host.warn(problem)
  print({ json: { items, unused, problems }, text: '' })
  return problems.length > 0 || items.some(({ status }) => status === 'failed') ? 1 : 0
}

function find(context: Context): Findings {
  const read = READERS.get(context.positional('agent').toLowerCase())
  if (!read) {
    const hint = 'To begin a prompt with "import", put the whole prompt in quotes or after --.'
    throw usageError('Name the agent to import from: claude or codex.', hint)
  }
  const findings = new Findings()
  read(context, findings)
  return findings
}

/** A word picks the item with that id, or all of a kind. */
function chosen(items: Item[], { args }: Context): Item[] {
  const words = [(args as { items?: string[] }).items ?? []].flat()
  const picks = (word: string, { id }: Item): boolean => id === word || id.startsWith(`${word}:`)
  const stray = words.find(word => !items.some(item => picks(word, item)))
  if (stray !== undefined)
    throw usageError(`There is no item "${stray}".`, 'Name none, and add --dry-run, to see them.')
  return words.length === 0 ? items : items.filter(item => words.some(word => picks(word, item)))
}

async function settle(item: Item, mode: Mode, keysWanted = false): Promise<Outcome> {
  const state = await item.state()
  if (state === 'present' || state === 'conflict') return { status: state }
  const isNew = state === 'new'
  if (mode === 'show') return { status: isNew ? 'new' : 'present' }
  if (isNew && mode === 'ask' && !(await confirm('  Copy it?'))) return { status: 'declined' }
  const mayHaveKeys = async (): Promise<boolean> =>
    keysWanted || (mode === 'ask' && confirm('  Copy its keys too, into a file in the home of dscode?'))
  const withKeys = item.keys.length > 0 && (await mayHaveKeys())
  if (!isNew && !withKeys) return { status: 'present' }
  if (item.needsKeys && item.keys.length > 0 && !withKeys) return { status: 'needs-keys' }
  await item.copy({ withKeys })
  return { status: 'copied', withKeys }
}
