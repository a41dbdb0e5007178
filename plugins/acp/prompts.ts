import type { ElicitationPropertySchema } from '@agentclientprotocol/sdk'
import { Prompts } from '../../client/prompts.ts'
import type { QuestionReply } from '../agent/api.ts'
import type { AskedQuestion } from '../questions/api.ts'
import { fenced } from './content.ts'
import type { Editor } from './editor.ts'
import type { Narrator } from './narrator.ts'
import { approvalQuestion, optionsQuestion } from './permission-requests.ts'

/** For work in the background. The prompt that is running, or else the next one, deals with the loss. */
export function ignoreLostHost(): void {}

/** Approvals and plugins' questions, put to the editor. If it leaves without an answer, they wait for the next client. */
export function editorPrompts(editor: Editor, narrator: Narrator, isPrompting: () => boolean): Prompts {
  return new Prompts({
    async approve(approval, { session, snapshot, signal }) {
      const { id, sessionId, callId } = approval
      const toolCallId = sessionId === session.sessionId && narrator.shows(callId) ? callId : undefined
      const question = { ...approvalQuestion(approval, { id: session.sessionId, cwd: snapshot.cwd }), toolCallId }
      const answer = await editor.ask(question, signal)
      if (toolCallId && narrator.shows(toolCallId)) {
        editor.update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'in_progress' })
      }
      if (signal.aborted || editor.hasLeft) return
      await session.answer({ id, ...(answer ?? { decision: 'deny' }) }).catch(ignoreLostHost)
    },
    async ask(question, { session, signal }) {
      const { id } = question
      // It cannot take a text, but only its own prompt would be held up: any other client can answer for itself.
      if (question.kind === 'text' && !editor.hasForms && !isPrompting()) {
        return editor.say(fenced(`${question.title}\nAnswer this in the TUI or on the web page.`))
      }
      const reply = await replyTo(question, editor, signal)
      if (signal.aborted || editor.hasLeft) return
      // An editor asks only once, so an answer that does not fit must not leave the question open.
      await session
        .reply({ id, ...reply })
        .catch(() => session.reply({ id }))
        .catch(ignoreLostHost)
    },
  })
}

/** An editor without forms has only buttons, and so no way to take a text. */
async function replyTo(question: AskedQuestion, editor: Editor, signal: AbortSignal): Promise<Partial<QuestionReply>> {
  if (editor.hasForms) {
    const message = [question.title, question.detail].filter(Boolean).join('\n\n')
    const value = await editor.fillIn({ message, field: fieldFor(question) }, signal)
    return { values: value === undefined ? undefined : [value].flat().map(String) }
  }
  return question.kind === 'text' ? { isUnattended: true } : { values: await pressButtons(question, editor, signal) }
}

function fieldFor({ kind, options, draft }: AskedQuestion): ElicitationPropertySchema {
  const choices = options.map(({ label, description }) => ({ const: label, title: label, description }))
  if (kind === 'several') return { type: 'array', items: { anyOf: choices } }
  return kind === 'one' ? { type: 'string', oneOf: choices } : { type: 'string', default: draft }
}

/** Several are chosen one press at a time, until Done. */
async function pressButtons(
  question: AskedQuestion,
  editor: Editor,
  signal: AbortSignal,
): Promise<string[] | undefined> {
  const chosen = new Set<string>()
  for (;;) {
    const pressed = await editor.ask(optionsQuestion(question, chosen), signal)
    if (!pressed) return undefined
    if (pressed === 'done') return [...chosen]
    if (question.kind === 'one') return [pressed.label]
    if (!chosen.delete(pressed.label)) chosen.add(pressed.label)
  }
}
