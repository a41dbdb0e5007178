// A server's request for the user's input, as questions.
import type { ElicitRequest, ElicitResult } from '@modelcontextprotocol/client'
import { rootOf } from '../../lib/root-session.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { QuestionResult, Questions, UserQuestion } from '../questions/api.ts'
import type { Session } from '../sessions/api.ts'
import { type Field, fieldsOf, type Value } from './form.ts'

export type Elicitation = ElicitRequest['params']

export interface Setting {
  server: string
  session: Session
  signal: AbortSignal
  questions: Questions | undefined
  mask(text: string): string
}

const MOST_FIELDS = 50
const MOST_MESSAGE = 4000
const MOST_ADDRESS = 8000
const [SEND, CHANGE, VISITED, DECLINE] = ['Send', 'Change the answers', 'I have opened it', 'Decline']

/** Ends a form from within any of its questions. */
class Unanswered extends Error {
  readonly outcome: QuestionResult['outcome']

  constructor(outcome: QuestionResult['outcome']) {
    super(outcome)
    this.outcome = outcome
  }
}

export async function elicit(request: Elicitation, setting: Setting): Promise<ElicitResult> {
  try {
    const message = request.message.slice(0, MOST_MESSAGE)
    if (request.mode === 'url') return await showAddress({ message, url: request.url }, setting)
    return await fillIn({ message, fields: fieldsOf(request.requestedSchema) }, setting)
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error
    if (error.outcome === 'unattended') tellOfDeclining(request, setting)
    return { action: error.outcome === 'stopped' ? 'cancel' : 'decline' }
  }
}

function tellOfDeclining(request: Elicitation, { server, session, mask }: Setting): void {
  const asked = oneLine(mask(`${request.message} ${request.mode === 'url' ? request.url : ''}`), 600)
  const text = `The MCP server "${server}" asked a question. Nobody is there to answer, so it was declined: ${asked}`
  rootOf(session).notify({ text, actor: 'plugin:mcp' })
}

async function ask(question: UserQuestion, { questions, session, signal, mask, server }: Setting): Promise<string[]> {
  if (!questions || questions.isAttended?.(session) === false) throw new Unanswered('unattended')
  const title = `The MCP server "${oneLine(server, 60)}" asks${question.title}`
  const detail = mask(question.detail ?? '')
  const { outcome, values } = await questions.ask({ session, signal, question: { ...question, title, detail } })
  if (outcome !== 'answered') throw new Unanswered(outcome)
  return values
}

const paragraphs = (...texts: (string | undefined)[]): string => texts.filter(Boolean).join('\n\n')

async function showAddress(
  { message, url }: { message: string; url: string },
  setting: Setting,
): Promise<ElicitResult> {
  // Parsed, so that a look-alike host shows as Punycode.
  const { href, host, protocol } = new URL(url)
  if (!/^https?:$/.test(protocol) || href.length > MOST_ADDRESS) throw new Error('That is not a web address.')
  const detail = paragraphs(message, href, `It leads to ${host}. dscode opens nothing: visit it only if you trust it.`)
  const [choice] = await ask(
    { kind: 'one', title: ' you to open a page', detail, options: [VISITED, DECLINE] },
    setting,
  )
  return { action: choice === VISITED ? 'accept' : 'decline' }
}

async function fillIn(form: { message: string; fields: Field[] }, setting: Setting): Promise<ElicitResult> {
  const { message, fields } = form
  if (fields.length > MOST_FIELDS) throw new Error(`A form may have at most ${MOST_FIELDS} fields.`)
  const answers = new Map<Field, Value>()
  for (const [index, field] of fields.entries()) {
    const place = fields.length > 1 ? ` (${index + 1} of ${fields.length})` : ''
    const value = await askField(field, { title: `${place}: ${field.title}`, message }, setting)
    if (value !== undefined) answers.set(field, value)
  }
  const content = Object.fromEntries([...answers].map(([{ name }, value]) => [name, value]))
  if (fields.length === 1) return { action: 'accept', content }
  const lines = [...answers].map(([field, value]) => `${field.title}: ${field.show(value)}`)
  const wording =
    fields.length === 0
      ? { title: ' you to agree', options: ['Agree', DECLINE] }
      : { title: ' for these answers', options: [SEND, CHANGE, DECLINE] }
  const [choice] = await ask({ kind: 'one', ...wording, detail: paragraphs(message, lines.join('\n')) }, setting)
  if (choice === CHANGE) return fillIn(form, setting)
  return choice === DECLINE ? { action: 'decline' } : { action: 'accept', content }
}

/** A program that answers for the user may never get it right. */
const MOST_TRIES = 10

async function askField(
  field: Field,
  { title, message }: { title: string; message: string },
  setting: Setting,
): Promise<Value | undefined> {
  let problem: string | undefined
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const detail = paragraphs(message, field.notes.join('\n'), problem)
    const answer = field.read(await ask({ ...field.input, title, detail }, setting))
    if (!answer.problem) return answer.value
    problem = answer.problem
  }
  throw new Unanswered('stopped')
}
