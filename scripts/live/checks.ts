import { randomInt } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { withCommas } from '../../lib/words.ts'
import type { Rig, Run } from './rig.ts'

/** The model or the server did not do what a check needs, which says nothing about dscode. */
export class NotChecked extends Error {}

export interface Setting extends Rig {
  /** A first turn, which several checks share. */
  opening(): Promise<Run>
  overflowTokens: number
  window: number | undefined
}

/** Returns what it saw. Any error but `NotChecked` is a failure. */
type Check = (setting: Setting) => Promise<string>

export const OPENING = 'Say in one short sentence what colour the sky is. Use no tool.'
const FOLLOW_UP = 'Say "done". Use no tool.'
const SUBJECT = 'My cat is called Tom. The rest of this message does not matter.'
/** A reply that is over sooner may well reach dscode in one read. */
const LONG_ENOUGH_MS = 300

function must(holds: unknown, problem: string): asserts holds {
  if (!holds) throw new Error(problem)
}

function need(holds: unknown, reason: string): asserts holds {
  if (!holds) throw new NotChecked(reason)
}

function same(what: string, shown: unknown, sent: unknown): void {
  const [ours, theirs] = [shown, sent].map(value => JSON.stringify(value))
  must(isDeepStrictEqual(shown, sent), `${what}: dscode has ${ours}, but the server sent ${theirs}`)
}

/** Whether a request holds this text, as JSON spells it. */
function carries(exchange: { request: string } | undefined, text: string): boolean {
  return exchange?.request.includes(JSON.stringify(text.trim()).slice(1, -1)) ?? false
}

/** Words of one token each, for any common tokenizer. */
function filler(tokens: number): string {
  return 'the cat and the dog sat in the sun all day '.repeat(Math.ceil(tokens / 11))
}

function withinBounds({ exchanges, result }: Run): void {
  need(!exchanges.some(({ isOverBudget }) => isOverBudget), 'the budget is used up')
  const last = exchanges.at(-1)
  const isServerBusy = result.reason === 'timeout' && last && !last.endedAt
  need(!isServerBusy, 'the server was still at work when --timeout passed')
}

/** A model that rambles, or calls tools until it is stopped, has still been understood. */
function accepted(run: Run): Run {
  withinBounds(run)
  const { reason, error } = run.result
  const last = run.exchanges.at(-1)
  const isEmpty = last?.status === 200 && last.usage && last.usage.outputTokens <= 1
  need(reason !== 'error' || !isEmpty, 'the model answered with nothing')
  must(['completed', 'max-tokens', 'blocked'].includes(reason), `the turn ended as "${reason}": ${error}`)
  must(last?.status === 200, `the server accepted no request: ${error}`)
  return run
}

function unbroken({ exchanges }: Run): void {
  need(!exchanges.some(({ status, trouble }) => status === 200 && trouble), 'a reply broke off, and was retried')
}

const streaming: Check = async ({ opening }) => {
  const run = accepted(await opening())
  unbroken(run)
  const pieces = run.exchanges.flatMap(exchange => exchange.pieces)
  need(pieces.length > 1, 'the server sent its text in fewer than two pieces')
  need(!/<\/?think>|DSML/.test(pieces.join('')), 'the model wrote markup, which dscode takes out')
  same(
    'The text',
    run.records.text
      .map(({ text }) => text)
      .join('')
      .trim(),
    pieces.join('').trim(),
  )
  const { firstTextAt = 0, endedAt = Infinity } = run.exchanges.find(exchange => exchange.firstTextAt) ?? {}
  const isLate = endedAt - firstTextAt > LONG_ENOUGH_MS && (run.records.text[0]?.at ?? 0) > endedAt
  must(!isLate && run.records.text.length > 1, 'dscode showed no text until the reply had ended')
  return `${pieces.length} pieces of text, shown whole and as they came`
}

const usage: Check = async ({ opening }) => {
  const run = accepted(await opening())
  const counts = run.exchanges.filter(({ status }) => status === 200).map(exchange => exchange.usage)
  need(counts.every(Boolean), 'the server gave no counts')
  const names = ['inputTokens', 'cachedTokens', 'outputTokens'] as const
  for (const name of names) {
    same(
      name,
      run.result.usage[name],
      counts.reduce((sum, count) => sum + (count?.[name] ?? 0), 0),
    )
  }
  const [input, cached, output] = names.map(name => withCommas(run.result.usage[name]))
  return `${input} tokens in, ${cached} cached and ${output} out, as the server counted`
}

const resume: Check = async ({ opening, run }) => {
  const first = accepted(await opening())
  const second = accepted(await run({ prompt: FOLLOW_UP, after: first }))
  same('The session', second.result.sessionId, first.result.sessionId)
  for (const text of [OPENING, first.result.text, FOLLOW_UP]) {
    must(carries(second.exchanges[0], text), `the request lacks ${JSON.stringify(text)}`)
  }
  return `the server accepted the history, and had ${withCommas(second.result.usage.cachedTokens)} tokens cached`
}

const tool: Check = async ({ run, workspace }) => {
  const secret = `plum-${randomInt(1e5, 1e6)}`
  writeFileSync(join(workspace, 'note.txt'), `${secret}\n`)
  const done = accepted(await run({ prompt: 'Call the read tool with the path "note.txt", then say what it holds.' }))
  unbroken(done)
  const [asking, answering] = done.exchanges.filter(({ status }) => status === 200)
  need(asking?.calls.length, 'the model called no tool')
  for (const [index, call] of asking.calls.entries()) {
    const shown = done.records.tool[index]
    same('The call', [shown?.name, shown?.arguments], [call.name, argumentsOf(call.arguments)])
    const result = done.records.tool_result.find(({ id }) => id === shown?.id)
    must(result && carries(answering, result.output), `the result of ${call.name} did not go back to the server`)
    const mentions = answering?.request.split(JSON.stringify(call.id || result.id)).length ?? 0
    must(mentions > 2, `the call and its result did not go back under the id ${call.id}`)
  }
  const names = asking.calls.map(({ name }) => name).join(', ')
  const sequel = done.result.text.includes(secret) ? 'quoted' : 'did not quote'
  return `called ${names}; the server accepted the result, and the model ${sequel} the file`
}

function argumentsOf(json: string): unknown {
  try {
    return JSON.parse(json || '{}')
  } catch {
    throw new NotChecked("the call's arguments were not JSON")
  }
}

const stop: Check = async ({ run }) => {
  const stopped = await run({
    prompt: 'Say in five long sentences what a fox looks like. Use no tool.',
    stopAtFirstText: true,
  })
  withinBounds(stopped)
  if (stopped.result.reason !== 'aborted') accepted(stopped)
  const last = stopped.exchanges.at(-1)
  need(last?.firstTextAt, 'the model wrote no text')
  need(!last.endedAt && !last.usage, 'the reply was over before it could be stopped')
  must(stopped.code === 130, `after SIGINT, dscode exited with ${stopped.code}`)
  must(stopped.result.usage.inputTokens > 0, 'the stopped reply was not counted')
  const next = accepted(await run({ prompt: FOLLOW_UP, after: stopped }))
  const shown = stopped.records.text.map(({ text }) => text).join('')
  must(carries(next.exchanges[0], shown), 'the text from before the stop is not in the history')
  return 'SIGINT ended the reply, and the server accepted the history with its fragment'
}

const compaction: Check = async ({ prepare, run }) => {
  const padding = filler(600)
  const history = await prepare([`${SUBJECT} ${padding}`, 'That is all.'])
  const compacted = await run({ prompt: '/compact', after: history })
  withinBounds(compacted)
  const answer = compacted.exchanges.at(-1)
  must(answer?.status === 200, `the server accepted no request for a summary: ${compacted.result.error}`)
  needSummary(compacted)
  const next = accepted(await run({ prompt: FOLLOW_UP, after: history }))
  need(!answer.pieces.join('').includes(padding), 'the model copied the conversation in place of a summary')
  must(!carries(next.exchanges[0], padding), 'the old messages were sent again after the summary')
  return 'the server wrote a summary, and accepted the history that starts with it'
}

/** dscode rightly rejects a summary that the model left empty or did not finish. */
function needSummary({ records, result }: Run): void {
  const said = [...records.notice.map(({ text }) => text), result.error].join('\n')
  need(!/summary was (cut off|empty|a tool call), so/.test(said), 'the model wrote no usable summary')
}

const overflow: Check = async ({ prepare, run, overflowTokens, window }) => {
  const size = withCommas(overflowTokens)
  need(!window || window < overflowTokens, `the window holds ${withCommas(window ?? 0)} tokens; see --overflow`)
  const history = await prepare([`${SUBJECT} ${filler(overflowTokens)}`, 'That is all.'])
  // Told the true window, dscode would make room before the server could refuse.
  const done = await run({ prompt: FOLLOW_UP, after: history, window: overflowTokens * 2 + 10_000 })
  const [first] = done.exchanges
  must(first, `dscode sent nothing: ${done.result.error}`)
  need(!first.isOverBudget, 'the budget is used up')
  const counted = first.usage?.inputTokens
  need(!counted || counted > overflowTokens, `the server cut ${size} tokens down to ${counted}, and gave no error`)
  need(!counted && !first.firstTextAt, `the server took ${size} tokens; see --overflow`)
  withinBounds(done)
  needSummary(done)
  const said = `HTTP ${first.status} ${first.response.slice(0, 300)}`
  const madeRoom = done.exchanges.some(({ request }) => request.length < first.request.length)
  must(madeRoom, `after ${said}, dscode made no room: ${done.result.error}`)
  accepted(done)
  return `HTTP ${first.status} was taken for an overflow; dscode made room, and the turn went on`
}

export const CHECKS: Record<string, Check> = { streaming, usage, resume, tool, stop, compaction, overflow }
