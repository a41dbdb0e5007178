import { messageOf } from '../../lib/errors.ts'
import { diffOf } from './diff.ts'
import { commit } from './disk.ts'
import { insertLines } from './insert.ts'
import { textsOf } from './lines.ts'
import type { EditArgs, Implementation, PatchArgs, WriteArgs } from './parameters.ts'
import { applyChunks } from './patch-chunks.ts'
import { type Operation, parsePatch } from './patch-parser.ts'
import { locateEntry, locateFile, type Origin, requireAllowed, statIfPresent, type Target } from './paths.ts'
import { Plan } from './plan.ts'
import { replaceText } from './replace.ts'
import { recordSeen } from './seen.ts'
import { counted, refusal } from './wording.ts'

/** What a call means to do, known from its arguments and its paths alone. */
interface Intent {
  /** Each counts as read too, since its content may show in the diff or in an error. */
  targets: Target[]
  /** Returns the report for the model. */
  carryOut(plan: Plan): string
}

function changeTool<Args>(intentOf: (args: Args, origin: Origin) => Intent): Implementation<Args> {
  return {
    describe(args, context) {
      const intent = intentOf(args, context)
      const paths = [...new Set(intent.targets.map(target => target.path))]
      const names = [...new Set(intent.targets.map(target => target.name))]
      const summary =
        names.length > 3 ? `${names.slice(0, 2).join(', ')} and ${names.length - 2} more` : names.join(', ')
      const preview = previewOf(intent, new Plan({ ...context, isPreview: true }))
      return { effect: 'write', summary, reads: paths, writes: paths, preview }
    },

    async run(args, context) {
      const transaction = await context.transactions.begin()
      const { targets, carryOut } = intentOf(args, context)
      requireAllowed(targets, context.action.writes)
      const plan = new Plan(context)
      const report = carryOut(plan)
      if (context.action.preview === undefined) {
        throw refusal('A file changed while this call waited, so it was allowed without its diff.', 'Call again.')
      }
      const { changes } = plan
      context.signal.throwIfAborted()
      commit(transaction, changes)
      for (const file of plan.seen) recordSeen(context.session, file)
      const { text, summary } = diffOf(changes)
      return {
        output: changes.length > 0 ? [report, ...plan.notes].join('\n') : 'Nothing changed: the content is already so.',
        details: { summary, diff: text, changedFiles: changes.map(change => change.path) },
      }
    },
  }
}

function previewOf(intent: Intent, plan: Plan): string | undefined {
  try {
    intent.carryOut(plan)
    return diffOf(plan.changes).text
  } catch {
    // The reason may quote a file that policy has not yet let the model read. `run` gives it, if it is allowed to.
    return undefined
  }
}

export const write = changeTool<WriteArgs>(({ path, content }, origin) => {
  const target = locateFile(origin, path)
  function carryOut(plan: Plan): string {
    plan.write(target, content)
    return `Wrote ${target.name}.`
  }
  return { targets: [target], carryOut }
})

export const edit = changeTool<EditArgs>((args, origin) => {
  const target = locateFile(origin, args.path)
  function carryOut(plan: Plan): string {
    let report = `Edited ${target.name}.`
    if (args.insert_line !== undefined) {
      insert(plan, target, { ...args, insert_line: args.insert_line })
      return report
    }
    if (args.old_string === '') {
      if (!plan.isEmpty(target)) throw refusal('old_string is empty.', 'Give the text to replace, or use write.')
      plan.write(target, args.new_string)
      return report
    }
    plan.update(target, `${args.old_string}\n${args.new_string}`, (file, { exactOnly }) => {
      const { text, count, isLoose } = replaceText(file, args, { exactOnly, maxLength: plan.maxBytes })
      if (args.replace_all) report = `Edited ${target.name} in ${counted(count, 'place')}.`
      if (isLoose)
        report += " old_string matched apart from whitespace or punctuation; the file's indentation was kept."
      return text
    })
    return report
  }
  return { targets: [target], carryOut }
})

function insert(plan: Plan, target: Target, args: EditArgs & { insert_line: number }): void {
  if (args.old_string) throw refusal('insert_line replaces nothing.', 'Leave it out, or leave old_string empty.')
  plan.update(target, args.new_string, ({ text }, { exactOnly }) => {
    if (exactOnly) throw refusal('Its lines may have moved.', 'Read it again.')
    return insertLines(text, { after: args.insert_line, added: args.new_string })
  })
}

export const applyPatch = changeTool<PatchArgs>(({ input }, origin) => {
  const operations = parsePatch(input)
  requireNoReusedLink(operations, origin)
  const intents = operations.map(operation => intentOfOperation(operation, origin))
  function carryOut(plan: Plan): string {
    try {
      return ['Success. Updated the following files:', ...intents.map(intent => intent.carryOut(plan))].join('\n')
    } catch (error) {
      throw refusal('No file was changed.', messageOf(error))
    }
  }
  return { targets: intents.flatMap(intent => intent.targets), carryOut }
})

/** Paths are resolved before anything is changed, so a write after the deletion would reach the link's old target. */
function requireNoReusedLink(operations: Operation[], origin: Origin): void {
  const deletedLinks = new Set<string>()
  for (const operation of operations) {
    const named =
      operation.type === 'update' && operation.moveTo ? [operation.path, operation.moveTo] : [operation.path]
    const entry = locateEntry(origin, operation.path).path
    for (const { name, path } of named.map(given => locateEntry(origin, given))) {
      if (!deletedLinks.has(path)) continue
      throw refusal(`The patch deletes the symbolic link ${name} and then uses its path.`, 'Send two patches.')
    }
    if (operation.type === 'delete' && statIfPresent(entry)?.isSymbolicLink()) deletedLinks.add(entry)
  }
}

function intentOfOperation(operation: Operation, origin: Origin): Intent {
  const removesSource = operation.type === 'delete' || (operation.type === 'update' && operation.moveTo !== undefined)
  const source = (removesSource ? locateEntry : locateFile)(origin, operation.path)
  const destination = operation.type === 'update' && operation.moveTo ? locateFile(origin, operation.moveTo) : source
  function carryOut(plan: Plan): string {
    if (operation.type === 'add') {
      plan.write(source, operation.content)
      return `A ${source.name}`
    }
    if (operation.type === 'delete') {
      plan.delete(source)
      return `D ${source.name}`
    }
    const { chunks } = operation
    const given = chunks.flatMap(chunk => textsOf(chunk.steps, ' -+')).join('')
    if (chunks.length > 0) plan.update(source, given, ({ text }, options) => applyChunks(text, chunks, options))
    plan.move(source, destination)
    return `M ${destination.name}`
  }
  return { targets: [source, destination], carryOut }
}
