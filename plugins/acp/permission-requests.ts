import type { ToolCallContent } from '@agentclientprotocol/sdk'
import { MEANING_OF_CHANGES, MEANING_OF_TRUST } from '../../lib/project-code.ts'
import { oneLine, visibleText } from '../../lib/terminal-text.ts'
import type { Answer, Approval } from '../approvals/api.ts'
import type { Choice } from '../commands/api.ts'
import type { AskedQuestion, QuestionOption } from '../questions/api.ts'
import type { PinChange } from '../trust/api.ts'
import { diffContent, fenced, textContent } from './content.ts'
import type { Option, Question } from './editor.ts'

const TITLE_LENGTH = 200
const ONCE: Option<Answer> = { name: 'Allow once', kind: 'allow_once', value: { decision: 'allow', scope: 'once' } }
const LASTING: Option<Answer>[] = [
  { name: 'Allow for this session', kind: 'allow_always', value: { decision: 'allow', scope: 'session' } },
  { name: 'Allow for this project', kind: 'allow_always', value: { decision: 'allow', scope: 'project' } },
]
const DENY: Option<Answer> = { name: 'Deny', kind: 'reject_once', value: { decision: 'deny' } }

function noOrYes(no: string, yes: string): Option<boolean>[] {
  return [
    { name: no, kind: 'reject_once', value: false },
    { name: yes, kind: 'allow_always', value: true },
  ]
}

function exactly(lines: (string | false | undefined)[]): ToolCallContent {
  return textContent(fenced(visibleText(lines.filter(Boolean).join('\n'))))
}

export function approvalQuestion(approval: Approval, session: { id: string; cwd: string }): Question<Answer> {
  const { tool, action, why, grants = [] } = approval
  const { command, url, summary, preview, reads = [], writes = [], env = {} } = action
  const facts = exactly([
    why,
    action.reason && `Its reason: ${action.reason}`,
    command ? `$ ${command}` : (url ?? summary),
    command && action.sandboxed === false && 'Runs outside the sandbox.',
    action.cwd && action.cwd !== session.cwd && `in ${action.cwd}`,
    ...Object.entries(env).map(([name, value]) => `with ${name}=${value}`),
    ...reads.filter(path => !writes.includes(path)).map(path => `reads ${path}`),
    ...writes.map(path => `writes ${path}`),
    ...grants.map(rule => `A lasting answer covers: ${rule}`),
  ])
  const asker = approval.sessionId === session.id ? '' : 'Sub-agent: '
  return {
    title: asker + (approval.title ?? callTitle(tool, command ?? summary ?? url)),
    content: [facts, ...(preview ? diffContent(preview, { cwd: session.cwd, paths: writes }) : [])],
    options: [ONCE, ...(grants.length > 0 ? LASTING : []), DENY],
  }
}

export function callTitle(tool: string, subject = ''): string {
  return oneLine(visibleText(`${tool} ${subject}`).replaceAll('\n', ' ↵ '), TITLE_LENGTH)
}

export function trustQuestion(workspace: string): Question<boolean> {
  return {
    title: 'Trust this folder?',
    content: [exactly([workspace]), textContent(MEANING_OF_TRUST)],
    options: noOrYes('No, only read it', 'Yes, trust it'),
  }
}

export function changesQuestion(changes: PinChange[]): Question<boolean> {
  return {
    title: 'Use the changed project files?',
    content: [
      textContent(MEANING_OF_CHANGES),
      ...changes.map(({ path, diff }) => textContent(fenced(visibleText(`${path}\n${diff}`), 'diff'))),
    ],
    options: noOrYes('No, leave them off', 'Yes, use them as shown'),
  }
}

export const FULL_ACCESS_QUESTION: Question<boolean> = {
  title: 'Give full access?',
  content: [
    textContent(
      'The model can then run anything as you, unasked and outside the sandbox, until you leave the session.',
    ),
  ],
  options: noOrYes('No, keep things as they are', 'Yes, give full access'),
}

/** Its answer is the command to run next. */
export function choiceQuestion(line: string, choices: Choice[]): Question<string | undefined> {
  const described = choices.flatMap(({ label, description }) => (description ? `${label}: ${description}` : []))
  return {
    title: callTitle(line),
    content: described.length > 0 ? [exactly(described)] : [],
    options: [
      ...choices.map(({ label, line, current }) => ({
        name: current ? `${label} (current)` : label,
        kind: 'allow_once' as const,
        value: line,
      })),
      { name: 'Cancel', kind: 'reject_once', value: undefined },
    ],
  }
}

/** A plugin's question as buttons. `chosen` holds those of several that are on. */
export function optionsQuestion(
  { kind, title, detail, options }: AskedQuestion,
  chosen: ReadonlySet<string>,
): Question<QuestionOption | 'done' | undefined> {
  const lines = [detail, ...options.map(({ label, description }) => description && `${label}: ${description}`)]
  const mark = (label: string): string => (kind === 'one' ? '' : `[${chosen.has(label) ? 'x' : ' '}] `)
  return {
    title: callTitle(title),
    content: lines.some(Boolean) ? [exactly(lines)] : [],
    options: [
      ...options.map(value => ({ name: mark(value.label) + value.label, kind: 'allow_once' as const, value })),
      ...(kind === 'several' ? [{ name: 'Done', kind: 'allow_once' as const, value: 'done' as const }] : []),
      { name: 'Dismiss', kind: 'reject_once', value: undefined },
    ],
  }
}
