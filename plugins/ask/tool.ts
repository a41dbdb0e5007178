import * as z from 'zod'
import { defineTool } from '../../kit/define-tool.ts'
import { startOf } from '../../lib/cut.ts'
import { isRecord } from '../../lib/records.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import { counted } from '../../lib/words.ts'
import type { QuestionOption, QuestionResult, Questions } from '../questions/api.ts'
import type { Tool, ToolContext } from '../tools/api.ts'

const OTHER = 'Something else…'
/** A longer question would be cut in a terminal's heading, so it goes below. */
const FITS_HEADING = 60

const text = z.string().trim().min(1)
const question = z.object({
  question: text.max(5000),
  options: z
    .array(z.union([text, z.object({ label: text, description: z.string().optional() })]))
    .max(8)
    .optional(),
  multiSelect: z.boolean().optional(),
})
const parameters = z.object({ questions: z.array(question).min(1).max(4) })

type Question = z.infer<typeof question>

const NO_ANSWER: Record<QuestionResult['outcome'], string> = {
  answered: 'The user chose none.',
  dismissed: 'The user declined to answer. Go on by your own judgement, or end your turn.',
  unattended: 'Nobody can answer that here. Go on by your own judgement, or ask in your answer.',
  stopped: 'The user has sent a message instead, which follows.',
}

export function askTool(questions: Questions): Tool<z.infer<typeof parameters>> {
  return defineTool({
    name: 'ask_user',
    description:
      'Ask the user up to four questions, when a choice is theirs to make and you cannot find it out. ' +
      'They can always answer in their own words.',
    parameters,
    // Other agents' tools give each question a label or an id, which nothing here shows.
    synonyms: { questions: value => ({ questions: Array.isArray(value) ? value.map(withoutLabels) : value }) },
    describe: ({ questions: all }) => ({ effect: 'session', summary: counted(all.length, 'question') }),
    async run({ questions: all }, context) {
      const answers: string[] = []
      for (const [at, each] of all.entries()) {
        const place = all.length > 1 ? ` (${at + 1} of ${all.length})` : ''
        const { outcome, values } = await askOne(questions, { ...each, place }, context)
        context.signal.throwIfAborted()
        answers.push(`${each.question}\n${values.length > 0 ? `Answer: ${values.join('; ')}` : NO_ANSWER[outcome]}`)
        if (outcome === 'dismissed' || outcome === 'stopped') break
      }
      return answers.join('\n\n')
    },
  })
}

function withoutLabels(value: unknown): unknown {
  if (!isRecord(value)) return value
  const { header: _header, id: _id, ...rest } = value
  return rest
}

async function askOne(
  questions: Questions,
  { question: words, options = [], multiSelect, place }: Question & { place: string },
  { session, signal }: ToolContext,
): Promise<QuestionResult> {
  const fits = words.length <= FITS_HEADING && !words.includes('\n')
  const wording = fits ? { title: words + place } : { title: oneLine(words, FITS_HEADING) + place, detail: words }
  const common = { session, signal, yieldsToMessage: true }
  const inOwnWords = async (): Promise<QuestionResult> => {
    const result = await questions.ask({ ...common, question: { kind: 'text', ...wording } })
    return { ...result, values: result.values.filter(Boolean) }
  }
  if (options.length === 0) return inOwnWords()
  const kind = multiSelect ? 'several' : 'one'
  for (;;) {
    const chosen = await questions.ask({ ...common, question: { kind, ...wording, options: choicesOf(options) } })
    if (!chosen.values.includes(OTHER)) return chosen
    const own = await inOwnWords()
    // Backing out of the text leads to the choices again.
    if (own.outcome !== 'dismissed')
      return { ...own, values: [...chosen.values.filter(label => label !== OTHER), ...own.values] }
  }
}

function choicesOf(options: NonNullable<Question['options']>): QuestionOption[] {
  const all = [...options, OTHER].map((option): QuestionOption => {
    const { label, description } = typeof option === 'string' ? { label: option, description: undefined } : option
    return { label: oneLine(label, 100), description: description && startOf(description, 1000) }
  })
  return [...new Map(all.map(option => [option.label, option])).values()]
}
