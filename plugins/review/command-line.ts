import type { Performance } from '../../kit/command-api.ts'
import { usageError } from '../../lib/errors.ts'
import { STAGE } from '../../lib/stages.ts'
import { plainText, visibleText } from '../../lib/terminal-text.ts'
import type { Review, Severity } from './api.ts'
import { SEVERITIES } from './dependencies.ts'
import { asSarif, asText } from './formats.ts'

const EXIT = { incomplete: 1, findings: 4 }

interface Flags {
  base?: string | undefined
  commit?: string | undefined
  json?: boolean | undefined
  format?: string | undefined
  'fail-on'?: Severity | undefined
}

export async function runReview(
  performance: Omit<Performance<Record<never, never>>, 'args'>,
  flags: Flags,
): Promise<number> {
  const { host, words, service, isRunning } = performance
  const { base, commit, json, format = json ? 'json' : 'text' } = flags
  if (json && format !== 'json') throw usageError('Give either --json or --format, not both.')
  const stopping = new AbortController()
  host.hooks.stopping.tap({ name: 'review', stage: STAGE.stopTakingWork }, () => stopping.abort())
  service('sessions').hooks.event.tap('review', ({ type, data }) => {
    if (type === 'notice') process.stderr.write(`dscode: ${plainText(data.text)}\n`)
  })
  const { settings, ...options } = performance.session
  const session = await service('agent').open({ ...options, settings: { ...settings, permission: 'read-only' } })
  const review = await service('codeReview').run({
    base,
    commit,
    focus: words.join(' '),
    session,
    signal: stopping.signal,
  })
  const usage = isRunning('limits') ? service('limits').spent(session.id) : undefined
  const data = format === 'sarif' ? asSarif(review) : { ...review, sessionId: session.id, usage }
  host.stdout.write(`${format === 'text' ? asText(review) : visibleText(JSON.stringify(data, null, 2))}\n`)
  if (review.problem && format !== 'text') process.stderr.write(`dscode: ${plainText(review.problem)}\n`)
  return exitCodeOf(review, flags['fail-on'])
}

function exitCodeOf({ findings, problem }: Review, threshold: Severity | undefined): number {
  if (problem) return EXIT.incomplete
  const failing = threshold ? SEVERITIES.slice(0, SEVERITIES.indexOf(threshold) + 1) : []
  return findings.some(({ severity }) => failing.includes(severity)) ? EXIT.findings : 0
}
