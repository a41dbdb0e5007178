import { codeOf, DscodeError, messageOf } from '../../lib/errors.ts'
import { oneLine, plainText } from '../../lib/terminal-text.ts'
import type { AdapterFailure, ModelChoice } from './api.ts'
import type { ConnectionConfig } from './config.ts'
import { addressSetting } from './connections.ts'
import { asCount, asRecord } from './json.ts'

const OVERFLOW =
  /context.length.exceeded|(maximum|max|than the) context length|exceeds the (available )?context|context size has been exceeded|input token count .{0,20}exceeds|prompt (is )?too long|trying to keep the first \d+ tokens|request_too_large/i
const SPENT = /insufficient.(quota|balance|credits)|credit balance is too low|billing.hard.limit/i
/** Gemini words a per-minute limit like this too, so it counts as spent only when no wait is named. */
const QUOTA = /exceeded your current quota(?!.*retry in)|quota (is |has been )?exhausted/is
const UNKNOWN_MODEL =
  /model.not.(found|exist)|(unknown|invalid|unsupported|no such|not a valid) model|supported (api )?model names|\bmodel\b.{0,100}(not exist|not found)/i

export interface Failure {
  error: DscodeError
  retryable: boolean
  retryAfterMs?: number
}

interface Subject {
  choice: ModelChoice
  entry: ConnectionConfig
  keyFix: string
  mask(text: string): string
}

export function failure(message: string, fields: AdapterFailure & { code?: string }): Error {
  return Object.assign(new Error(message), fields)
}

/** Turns whatever an adapter threw into a sentence for the user. The cause is left behind: it may hold the key. */
export function explain(thrown: unknown, { choice, entry, keyFix, mask }: Subject): Failure {
  const fields = asRecord(thrown)
  const status = asCount(fields.status)
  const message = mask(plainText(messageOf(thrown)))
  const detail = oneLine(message, 400).replace(/\.$/, '')
  const clues = `${codeOf(thrown) ?? ''} ${message.slice(0, 2000)}`
  const said = status ? `HTTP ${status}: ${detail}` : detail
  const id = choice.connection
  const final = (code: string, message: string): Failure => ({
    error: new DscodeError(code, { message }),
    retryable: false,
  })

  if (status === 402 || SPENT.test(clues) || (QUOTA.test(clues) && fields.retryAfterMs === undefined)) {
    return final('MODEL_QUOTA', `The ${id} account has no balance or quota left (${said}): top it up, then try again.`)
  }
  if (status === 401) {
    return final('MODEL_KEY', `${id} did not accept the API key (${said}): ${keyFix}.`)
  }
  if (status === 413 || (status !== 429 && OVERFLOW.test(clues))) {
    return final('MODEL_OVERFLOW', `The conversation is too long for ${choice.model} (${said}).`)
  }
  if (status && [400, 404, 422].includes(status) && UNKNOWN_MODEL.test(clues)) {
    const example = entry.model && entry.model !== choice.model ? `, such as ${id}/${entry.model}` : ''
    const fix = `choose another with --model${example}`
    return final('MODEL_UNKNOWN', `${id} has no model "${choice.model}" (${said}): ${fix}.`)
  }
  if (status && (status === 404 || status === 405 || (status >= 300 && status < 400))) {
    const fix = `check --model and ${addressSetting(id)}`
    return final('MODEL_UNKNOWN', `${id} does not serve "${choice.model}" at that address (${said}): ${fix}.`)
  }
  const isTransient = status !== undefined && (status >= 500 || [408, 409, 429].includes(status))
  return {
    error: new DscodeError('MODEL_FAILED', { message: `The request to ${id} failed (${said}).` }),
    retryable: typeof fields.retryable === 'boolean' ? fields.retryable : isTransient,
    retryAfterMs: asCount(fields.retryAfterMs),
  }
}
