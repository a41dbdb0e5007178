// `npm run test:live -- CONNECTION/MODEL`: a few short tasks against a real server. See docs/testing-live.md.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { messageOf, usageError } from '../../lib/errors.ts'
import { oneLine, plainText } from '../../lib/terminal-text.ts'
import { withCommas } from '../../lib/words.ts'
import { CHECKS, NotChecked, OPENING, type Setting } from './checks.ts'
import { type Exchange, startRelay, type Tokens } from './relay.ts'
import { createRig, type Run } from './rig.ts'
import { findSubject, type Subject } from './subject.ts'

const USAGE = `Usage: npm run test:live -- CONNECTION[/MODEL] [--only ${Object.keys(CHECKS)}]
  [--overflow TOKENS] [--reply-tokens N] [--timeout SECONDS] [--save FOLDER]`
/** For all but the overflow, whose long message may be paid for twice. */
const INPUT_TOKENS = 80_000
const FULL_REPLIES = 10

type Verdict = 'pass' | 'FAIL' | 'not checked'

function readFlags() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      only: { type: 'string', default: Object.keys(CHECKS).join() },
      overflow: { type: 'string', default: '10000' },
      'reply-tokens': { type: 'string', default: '2000' },
      timeout: { type: 'string', default: '300' },
      save: { type: 'string' },
    },
  })
  const [model] = positionals
  const names = values.only.split(',')
  if (!model || positionals.length > 1 || !names.every(name => Object.hasOwn(CHECKS, name))) throw usageError(USAGE)
  function count(flag: 'overflow' | 'reply-tokens' | 'timeout'): number {
    if (/^[1-9]\d{0,6}$/.test(values[flag])) return Number(values[flag])
    throw usageError(`--${flag} takes a whole number from 1 to 9999999.`)
  }
  return {
    model,
    checks: Object.entries(CHECKS).filter(([name]) => names.includes(name)),
    overflowTokens: count('overflow'),
    replyTokens: count('reply-tokens'),
    timeoutSeconds: count('timeout'),
    save: values.save && resolve(process.env.INIT_CWD ?? '', values.save),
  }
}

function inWords({ input, output }: Tokens, { info: { price } }: Subject): string {
  const tokens = `${withCommas(input)} input and ${withCommas(output)} output tokens`
  if (price?.input === undefined || price.output === undefined) return `${tokens}, at a price that dscode does not know`
  const dollars = (input * Math.max(price.input, price.cacheWrite ?? 0) + output * price.output) / 1e6
  return `${tokens}, or $${dollars.toFixed(3)} at the full price`
}

function saveWire(folder: string, name: string, exchanges: Exchange[]): void {
  mkdirSync(folder, { recursive: true })
  for (const [index, { path, request, status, response }] of exchanges.entries()) {
    writeFileSync(join(folder, `${name}-${index + 1}.txt`), `POST ${path}\n${request}\n\nHTTP ${status}\n${response}`)
  }
}

async function checkAll(root: string, signal: AbortSignal): Promise<Verdict[]> {
  const { model, checks, overflowTokens, save, ...limits } = readFlags()
  const subject = await findSubject(model)
  const { choice, baseUrl, info, key } = subject
  const budget = { input: INPUT_TOKENS + 2 * overflowTokens, output: FULL_REPLIES * limits.replyTokens }
  console.log(`${choice.connection}/${choice.model} at ${baseUrl}\nThis spends at most ${inWords(budget, subject)}.\n`)
  const relay = await startRelay({ upstream: baseUrl.origin, budget, ...limits })
  try {
    const rig = createRig({ root, subject, relay, signal, ...limits })
    let first: Promise<Run> | undefined
    const opening = () => (first ??= rig.run({ prompt: OPENING }))
    const setting: Setting = { ...rig, opening, overflowTokens, window: info.contextWindow }
    const verdicts: Verdict[] = []
    for (const [name, check] of checks) {
      const earlier = relay.exchanges.length
      const [verdict, detail] = await check(setting).then(
        (seen): [Verdict, string] => ['pass', seen],
        (error): [Verdict, string] => [error instanceof NotChecked ? 'not checked' : 'FAIL', messageOf(error)],
      )
      signal.throwIfAborted()
      verdicts.push(verdict)
      const masked = key ? detail.replaceAll(key, '[key]') : detail
      console.log(`${name.padEnd(12)}${verdict.padEnd(13)}${oneLine(plainText(masked), 800)}`)
      if (save) saveWire(save, name, relay.exchanges.slice(earlier))
    }
    return verdicts
  } finally {
    relay.close()
    console.log(`\nSpent up to ${inWords(relay.spent(), subject)}.`)
  }
}

const root = realpathSync(mkdtempSync(join(tmpdir(), 'dscode-live-')))
const stopping = new AbortController()
for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => stopping.abort(new Error('Stopped.')))
try {
  const verdicts = await checkAll(root, stopping.signal)
  process.exitCode = verdicts.includes('FAIL') ? 1 : verdicts.includes('pass') ? 0 : 2
} catch (error) {
  console.error(messageOf(error))
  process.exitCode = 2
} finally {
  rmSync(root, { recursive: true, force: true, maxRetries: 5 })
}
