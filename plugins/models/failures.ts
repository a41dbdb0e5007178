import { codeOf, DscodeError, messageOf } from '../../lib/errors.ts'
import { oneLine, plainText } from '../../lib/terminal-text.ts'
import type { AdapterFailure, ModelChoice } from './api.ts'
import type { ConnectionConfig } from './connection-config.ts'
import { addressSetting } from './connections.ts'
import { asCount, asRecord } from './json.ts'
import { isOverflow, windowIn } from './overflow.ts'

const SPENT =
  /insufficient.(quota|balance|credits)|credit balance is too low|billing.hard.limit|exceeded_current_quota|arrearage|have any credits|all available credits|key limit exceeded|(spending|usage) limits? .{0,20}reached|reached .{0,30}(spending|usage) limit|余额不足|欠费/i
const FILTERED =
  /content.exists.risk|content.(filter|policy|management)|considered high risk|data.?inspection.?failed|inappropriate content|(new_|potentially )sensitive|sensitive (content|information)|(was|been) flagged|(cyber|bio)_policy|requires moderation|敏感|不安全/i
/** Gemini words a per-minute limit like this too, so it counts as spent only when no wait is named. */
const QUOTA = /exceeded your current quota(?!.*retry in)|quota (is |has been )?exhausted/is
/** Gemini and xAI answer a wrong key with 400. */
const BAD_KEY = /api.key.(not valid|invalid)|(incorrect|invalid|a valid) api.key/i
const UNKNOWN_MODEL =
  /model.not.(found|exist)|(unknown|invalid|unsupported|no such|not a valid) model|supported (api )?model names|\bmodel\b.{0,100}(not exist|not found)/i

export interface Failure {
  error: DscodeError
  retryable: boolean
  retryAfterMs?: number
  /** The size of the window, if the server's refusal of a long request gave it. */
  window?: number | undefined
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
  if (status === 401 || (status === 400 && BAD_KEY.test(clues))) {
    return final('MODEL_KEY', `${id} did not accept the API key (${said}): ${keyFix}.`)
  }
  if (isOverflow(clues, status)) {
    const overflow = final('MODEL_OVERFLOW', `The conversation is too long for ${choice.model} (${said}).`)
    return { ...overflow, window: windowIn(clues) }
  }
  if (status !== 429 && FILTERED.test(clues)) {
    return final('MODEL_FILTERED', `The content filter of ${id} has refused the conversation (${said}).`)
  }
  if (status && entry.adapter !== 'openai_responses' && /v1\/responses|Responses API/.test(clues)) {
    const fix = `run "dscode provider set ${id} --adapter openai_responses"`
    return final('MODEL_FAILED', `${choice.model} needs OpenAI's Responses API (${said}): ${fix}.`)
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
  // Groq refuses a call that its own model has garbled, and has 498 for a full queue.
  const isTransient =
    (status ?? 0) >= 498 || [408, 409, 429].includes(status ?? 0) || /tool_use_failed|output_parse_failed/.test(clues)
  return {
    error: Object.assign(new DscodeError('MODEL_FAILED', { message: `The request to ${id} failed (${said}).` }), {
      status,
    }),
    retryable: typeof fields.retryable === 'boolean' ? fields.retryable : isTransient,
    retryAfterMs: asCount(fields.retryAfterMs),
  }
}
