import * as z from 'zod'
import { codeOf, messageOf } from '../../../lib/errors.ts'
import { COMMON_OPTIONS, readOptions } from '../adapter-options.ts'
import type { AdapterReply, Attempt } from '../api.ts'
import { EFFORT_REFUSAL, effortForms, wireEffort } from '../efforts.ts'
import { asRecord } from '../json.ts'
import { type Form, negotiate } from '../negotiate.ts'
import { exchange } from '../openai/exchange.ts'
import { hasContent } from '../unused.ts'
import { Assembler } from './assembler.ts'
import { encodeRequest, forgetReasoning } from './request.ts'

export const schema = z.strictObject({
  /** The reasoning efforts that the server takes. */
  efforts: z.array(wireEffort).default(wireEffort.options),
  /** How much of the reasoning is shown. */
  summary: z.enum(['auto', 'concise', 'detailed', 'none']).default('auto'),
  ...COMMON_OPTIONS,
})

const NEVER_REASONS = /^(chat)?gpt-[34](?![\w.-]*oss)/
/** Only the account that a piece of reasoning was made for can open it. */
const UNREADABLE_REASONING = /invalid_encrypted_content|encrypted content .{0,200}could not be/is

/** One attempt at a request to a server of the Responses API. */
export async function askResponses(attempt: Attempt): Promise<AdapterReply> {
  try {
    return await send(attempt)
  } catch (error) {
    const isUnreadable = UNREADABLE_REASONING.test(`${codeOf(error)} ${messageOf(error)}`)
    if (!isUnreadable || !forgetReasoning(attempt.request.messages)) throw error
    attempt.onNotice?.('The server cannot read the reasoning of earlier replies, so that is left out.')
    return send(attempt)
  }
}

async function send(attempt: Attempt): Promise<AdapterReply> {
  const { connection, request, sessionId } = attempt
  const options = await readOptions(schema, connection)
  const reasons = !NEVER_REASONS.test(request.model)
  const unless = <Value>(value: Value | false): Form<Value | undefined>[] =>
    value ? [{ value }, { value: undefined }] : [{ value: undefined }]
  const settings = {
    // OpenAI shows these to verified organisations only.
    summary: {
      refusal: /summar(y|ies)(?!\[)/i,
      forms: unless(reasons && options.summary !== 'none' && options.summary),
    },
    include: { refusal: /encrypted.content/i, forms: unless(reasons && ['reasoning.encrypted_content']) },
    effort: { refusal: EFFORT_REFUSAL, forms: effortForms(request, reasons ? options.efforts : []) },
  }
  return negotiate(attempt, settings, ({ summary, include, effort }) => {
    const own = asRecord(options.body.reasoning)
    const reasoning = { summary: effort === 'none' ? undefined : summary, ...own, ...(effort && { effort }) }
    const fields = {
      include,
      prompt_cache_key: sessionId,
      ...options.body,
      ...(hasContent(reasoning) && { reasoning }),
    }
    const body = encodeRequest(request, fields)
    return exchange(attempt, { path: '/responses', body, builder: new Assembler(attempt, options) })
  })
}
