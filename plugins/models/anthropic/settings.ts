// What each Claude model takes. The server's list of models wins over these guesses, and its refusal over both.
import type { Attempt, Effort } from '../api.ts'
import { EFFORT_REFUSAL, effortNotice } from '../efforts.ts'
import type { Form, Setting } from '../negotiate.ts'
import type { MessagesOptions } from './options.ts'

export interface Settings {
  /** Tool arguments are otherwise held back until they are whole, which can take minutes. */
  streamsArguments: boolean
  maxTokens: number
  /** The fields that give the effort, for a reply of that many tokens. */
  thinking(maxTokens: number): object
}

type Thinking = Form<Settings['thinking']> & { type?: string }

const BUDGETS = { low: 2048, medium: 8192, high: 16_384, max: 28_000, ultra: 28_000 }
const SMALLEST_BUDGET = 1024
const OUTPUT_LIMITS = [128_000, 64_000, 32_000, 8192, 4096]
/** Without `display`, newer models think, and write their notes between calls, unseen. */
const ADAPTIVE = { type: 'adaptive', display: 'summarized' }

export function settingsFor(
  attempt: Attempt,
  options: MessagesOptions,
): { [Name in keyof Settings]: Setting<Settings[Name]> } {
  const { request, info } = attempt
  const chosen = request.maxTokens ?? options.maxTokens
  const most = info.maxOutputTokens ?? (versionOf(request.model) >= 4.6 ? 128_000 : 32_000)
  const limits = chosen ? [chosen] : [most, ...OUTPUT_LIMITS.filter(limit => limit < most)]
  return {
    streamsArguments: { refusal: /eager_input_streaming/, forms: [{ value: true }, { value: false }] },
    maxTokens: { refusal: /^(?!.*(budget|context)).*max_tokens/is, forms: limits.map(value => ({ value })) },
    thinking: { refusal: EFFORT_REFUSAL, forms: thinkingForms(attempt, options) },
  }
}

/** Zero for any other model. */
function versionOf(model: string): number {
  const [, major = 0, minor = 0] = /claude-[a-z]+-(\d)(?!\d)(?:[-.](\d)(?!\d))?/.exec(model) ?? []
  return Number(`${major}.${minor}`)
}

function thinkingForms({ request, info }: Attempt, { thinking }: MessagesOptions): Thinking[] {
  const { model, effort } = request
  const nothing = { value: () => ({}), notice: effort && effortNotice(request) }
  if (thinking === 'none') return [{ value: nothing.value }]
  const types =
    thinking === 'auto'
      ? (info.thinkingTypes ?? typesOf(model))
      : [thinking === 'budget' ? 'enabled' : thinking, 'disabled']
  const all = effort ? formsOf({ model, effort }) : versionOf(model) >= 5 ? [sending({ thinking: ADAPTIVE })] : []
  const likely = all.filter(({ type = '' }) => types.includes(type))
  return [...likely, ...(thinking === 'auto' && effort ? all.filter(form => !likely.includes(form)) : []), nothing]
}

function typesOf(model: string): string[] {
  const version = versionOf(model)
  if (version < 4.6) return ['enabled', 'disabled']
  if (/fable|mythos/.test(model) || (version >= 5.5 && /opus/.test(model))) return ['adaptive']
  return ['adaptive', version >= 5.5 && /sonnet/.test(model) ? 'between_tools' : 'disabled']
}

function formsOf({ model, effort }: { model: string; effort: Effort }): Thinking[] {
  const adaptive = (level: string): Thinking => sending({ thinking: ADAPTIVE, output_config: { effort: level } })
  const nearest = (level: string): Thinking => ({ ...adaptive(level), notice: effortNotice({ model, effort }, level) })
  if (effort === 'off')
    return [...['disabled', 'between_tools'].map(type => sending({ thinking: { type } })), nearest('low')]
  const budgeted = { type: 'enabled', value: (maxTokens: number) => budgetFields(BUDGETS[effort], maxTokens) }
  return effort === 'max' || effort === 'ultra'
    ? [adaptive('max'), nearest('high'), budgeted]
    : [adaptive(effort), budgeted]
}

function sending(fields: { thinking: { type: string }; output_config?: object }): Thinking {
  return { type: fields.thinking.type, value: () => fields }
}

/** Thinking counts towards max_tokens, and must leave room for an answer. */
function budgetFields(wanted: number, maxTokens: number): object {
  const budget = Math.min(wanted, Math.floor(maxTokens * 0.875))
  return budget < SMALLEST_BUDGET ? {} : { thinking: { type: 'enabled', budget_tokens: budget } }
}
