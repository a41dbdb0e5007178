import type { AdapterReply, Attempt, ModelRequest } from '../api.ts'
import { EFFORT_REFUSAL, effortForms } from '../efforts.ts'
import { type Form, negotiate } from '../negotiate.ts'
import { exchange } from '../openai/exchange.ts'
import { Assembler } from './assembler.ts'
import { type ChatOptions, optionsFor } from './options.ts'
import { encodeRequest } from './request.ts'

const DEEPSEEK_EFFORT = { low: 'low', medium: 'high', high: 'high', max: 'max', ultra: 'max' }

/** One attempt at a request to a Chat Completions server. */
export async function askChat(attempt: Attempt): Promise<AdapterReply> {
  const { connection, request } = attempt
  const options = await optionsFor(attempt)
  const strict = options.strictTools && request.tools.length > 0 ? await import('./strict.ts') : undefined
  const tools = strict?.strictTools(request.tools)
  if (strict && !tools) {
    const names = request.tools.filter(tool => !strict.strictTools([tool])).map(({ name }) => name)
    attempt.onNotice?.(
      `Strict schemas are off while these tools, which have no strict form, are on: ${names.join(', ')}.`,
    )
  }
  if (!strict || !tools) return send(attempt, request, { ...options, strictTools: false })

  const baseUrl =
    options.thinking === 'deepseek' ? connection.baseUrl?.replace(/(\/v1|\/beta)?\/*$/, '/beta') : connection.baseUrl
  const reply = await send({ ...attempt, connection: { ...connection, baseUrl } }, { ...request, tools }, options)
  return { ...reply, content: reply.content.map(part => strict.withoutPlaceholders(part, request.tools)) }
}

function send(attempt: Attempt, request: ModelRequest, options: ChatOptions): Promise<AdapterReply> {
  const settings = {
    streamUsage: { refusal: /stream_options/, forms: [{ value: options.streamUsage }, { value: false }] },
    maxTokensField: {
      refusal: /use .max_completion_tokens/i,
      forms: [{ value: options.maxTokensField }, { value: 'max_completion_tokens' as const }],
    },
    thinking: { refusal: EFFORT_REFUSAL, forms: thinkingForms(request, options) },
  }
  return negotiate(attempt, settings, ({ thinking, ...agreed }) => {
    const body = encodeRequest(request, { ...options, ...agreed }, thinking)
    return exchange(attempt, { path: '/chat/completions', body, builder: new Assembler(attempt, options) })
  })
}

function thinkingForms(request: ModelRequest, { thinking, efforts, dialect }: ChatOptions): Form<object>[] {
  const { effort } = request
  if (!effort || thinking === 'none') return [{ value: {} }]
  if (thinking === 'deepseek') {
    if (effort === 'off') return [{ value: { thinking: { type: 'disabled' } } }]
    return [{ value: { thinking: { type: 'enabled' }, reasoning_effort: DEEPSEEK_EFFORT[effort] } }]
  }
  const forms = effortForms(request, efforts).map(form => ({ ...form, value: { reasoning_effort: form.value } }))
  return effort === 'off' && dialect.thinkingOff ? [{ value: dialect.thinkingOff }, ...forms] : forms
}
