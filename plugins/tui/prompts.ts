import { Prompts } from '../../client/prompts.ts'
import { messageOf } from '../../lib/errors.ts'
import type { AskedQuestion } from '../questions/api.ts'
import type { App } from './app-api.ts'
import type { Dock } from './dock.ts'
import { clean, wrap } from './terminal/text.ts'
import { approvalQuestion } from './views/approval.ts'

const FITS_IN_ROW = 30

/** Approvals and plugins' questions, in the dock. Esc on an approval stops the turn, and on a question declines it. */
export function dockPrompts(app: App): Prompts {
  const { dock } = app.screen
  return new Prompts({
    approve: (approval, { snapshot, session, signal }) =>
      app.attempt(async () => {
        const answer = await dock.choose(approvalQuestion(approval, snapshot), signal)
        if (!signal.aborted) await (answer ? session.answer({ id: approval.id, ...answer }) : app.stop())
      }),
    ask: (question, { session, signal }) =>
      app.attempt(async () => {
        const values = await (question.draft === undefined
          ? valuesFor(question, dock, signal)
          : edited(question, app, signal))
        if (signal.aborted) return
        if (values) app.screen.scrollToEnd()
        await session.reply({ id: question.id, values })
      }),
  })
}

/** An editor takes the whole terminal, so it opens only in one where the user has said so. */
async function edited(
  { title, draft = '' }: AskedQuestion,
  app: App,
  signal: AbortSignal,
): Promise<string[] | undefined> {
  const { screen, link } = app
  const options = [{ label: 'Open it in your editor', value: true }]
  const hasAsked =
    screen.dock.wasJustAnswered ||
    (await screen.dock.choose({ title, options, isGuarded: true, escape: 'dismiss' }, signal))
  if (!hasAsked) return undefined
  try {
    return [await screen.edit(draft)]
  } catch (error) {
    link.note({ kind: 'problem', text: messageOf(error) })
    return undefined
  }
}

async function valuesFor(question: AskedQuestion, dock: Dock, signal: AbortSignal): Promise<string[] | undefined> {
  const { kind, title, detail } = question
  const manner = { title, isGuarded: true, escape: 'dismiss' }
  if (kind === 'text') {
    const text = await dock.askText({ ...manner, help: detail }, signal)
    return text === undefined ? undefined : [text]
  }
  const checked = kind === 'several' ? new Set<string>() : undefined
  const options = question.options.map(option => ({ ...option, value: option.label }))
  const body = (width: number): string[] => (detail ? wrap(clean(detail), { width, lead: '  ' }) : [])
  // A row may cut an option short, so the selected one is also shown whole.
  const texts = new Map(
    options.map(({ label, description }) => [label, [label, description].filter(Boolean).join(': ')]),
  )
  const preview = (label: string, width: number): string[] => wrap(clean(texts.get(label) ?? ''), { width, lead: '  ' })
  const isLong = [...texts.values()].some(text => text.length > FITS_IN_ROW)
  const choice = { ...manner, body, options, checked, needsEnter: true, ...(isLong && { preview }) }
  const picked = await dock.choose(choice, signal)
  return picked === undefined ? undefined : [...(checked ?? [picked])]
}
