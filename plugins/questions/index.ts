import { randomUUID } from 'node:crypto'
import { definePlugin } from '../../host/plugin.ts'
import { usageError } from '../../lib/errors.ts'
import { rootOf } from '../../lib/root-session.ts'
import { noConfig } from '../../lib/schema.ts'
import { plainText } from '../../lib/terminal-text.ts'
import type { Actor, Session } from '../sessions/api.ts'
import type { AskedQuestion, QuestionResult, Questions } from './api.ts'

const ACTOR: Actor = 'plugin:questions'

interface Waiting {
  asked: AskedQuestion
  /** The session whose clients answer. */
  root: Session
  /** Logs the outcome, and gives it to whoever asked. */
  settle(outcome: QuestionResult['outcome'], values?: string[]): void
}

export default definePlugin({
  needs: ['agent', 'secrets'],
  provides: ['questions'],
  config: noConfig,
  setup({ agent, secrets }) {
    const attended = new WeakSet<Session>()
    const waiting = new Map<string, Waiting>()
    const waitingIn = (session: Session): Waiting[] => [...waiting.values()].filter(({ root }) => root === session)

    const shown = (text: string): string => secrets.mask(plainText(text))

    const ask: Questions['ask'] = async ({ session, question, signal, yieldsToMessage }) => {
      const { checkQuestion, asShown } = await import('./check.ts')
      const { fallback, ...checked } = await checkQuestion(question)
      const root = rootOf(session)
      if (root.closed) return { outcome: 'stopped', values: fallback }
      const asked = { ...asShown(checked, shown), id: randomUUID(), sessionId: session.id }
      const asGiven = (value: string): string =>
        checked.options[asked.options.findIndex(({ label }) => label === value)]?.label ?? value
      return new Promise(resolve => {
        const stop = (): void => settle('stopped')
        const settle: Waiting['settle'] = (outcome, values) => {
          if (!waiting.delete(asked.id)) return
          signal?.removeEventListener('abort', stop)
          unsubscribe()
          resolve({ outcome, values: values?.map(asGiven) ?? fallback })
          const actor = outcome === 'answered' || outcome === 'dismissed' ? 'user' : ACTOR
          const data = { id: asked.id, outcome, values: (values ?? fallback).map(shown) }
          root.append({ type: 'question.answered', actor, data })
        }
        const unsubscribe = root.subscribe(({ type, data }) => {
          if (yieldsToMessage && type === 'inbox' && data.mode === 'steer') queueMicrotask(stop)
        })
        signal?.addEventListener('abort', stop)
        waiting.set(asked.id, { asked, root, settle })
        root.append({ type: 'question.asked', actor: ACTOR, data: asked })
        if (signal?.aborted) stop()
        else if (!attended.has(root)) settle('unattended')
      })
    }

    agent.hooks.join.tap(
      'questions',
      (session, { answersQuestions }) => void (answersQuestions && attended.add(session)),
    )
    agent.hooks.reply.tap('questions', (session, { id, values, isUnattended }) => {
      const entry = waiting.get(id)
      if (entry?.root !== rootOf(session)) return undefined
      if (values) entry.settle('answered', fitting(entry.asked, values))
      else entry.settle(isUnattended ? 'unattended' : 'dismissed')
      return true
    })
    agent.addFacts(session => {
      const questions = waitingIn(session).map(({ asked }) => asked)
      return questions.length > 0 ? { questions } : {}
    })
    agent.hooks.open.tap('questions', closeLeftovers)
    agent.hooks.close.tap('questions', session => {
      for (const { settle } of waitingIn(session)) settle('stopped')
    })
    return { questions: { ask, isAttended: session => attended.has(rootOf(session)) } }
  },
})

/** The values in the order of the options. Throws, and so leaves the question open, if they are no answer to it. */
function fitting({ kind, options }: AskedQuestion, values: string[]): string[] {
  if (kind !== 'several' && values.length !== 1) throw usageError('That question takes exactly one value.')
  if (kind === 'text') return values
  const labels = options.map(({ label }) => label)
  const stray = values.find(value => !labels.includes(value))
  if (stray !== undefined) throw usageError(`"${stray}" is not one of the options.`, `They are: ${labels.join(', ')}.`)
  return labels.filter(label => values.includes(label))
}

/** Those of a Host that died. Whoever asked them has gone. */
function closeLeftovers(session: Session): void {
  if (!session.last({ type: 'question.asked' })) return
  const open = new Set<string>()
  for (const { type, data } of session.events({ types: ['question.asked', 'question.answered'] })) {
    if (type === 'question.asked') open.add(data.id)
    else open.delete(data.id)
  }
  for (const id of open) {
    session.append({ type: 'question.answered', actor: ACTOR, data: { id, outcome: 'stopped', values: [] } })
  }
}
