import type { Snapshot } from '../../agent/api.ts'
import type { Action, Answer, Approval } from '../../approvals/api.ts'
import { accent, bold, dim, red, type Style } from '../terminal/style.ts'
import { wrap, wrapExactly } from '../terminal/text.ts'
import type { Option, Question } from './choice-panel.ts'
import { diffRows, exact } from './diff.ts'

const ONCE: Option<Answer> = { label: 'Yes, once', key: 'y', value: { decision: 'allow', scope: 'once' } }
const LASTING: Option<Answer>[] = [
  { label: 'Yes, and grant it for this session', value: { decision: 'allow', scope: 'session' } },
  { label: 'Yes, and grant it for this project', value: { decision: 'allow', scope: 'project' } },
]
const NO: Option<Answer> = { label: 'No', key: 'n', value: { decision: 'deny' } }

export function approvalQuestion(
  approval: Approval,
  session: Pick<Snapshot, 'sessionId' | 'cwd'> & Partial<Pick<Snapshot, 'facts'>>,
): Question<Answer> {
  const { tool, action, why, grants = [] } = approval
  const child = session.facts?.agents?.find(({ sessionId }) => sessionId === approval.sessionId)
  const asker =
    approval.sessionId === session.sessionId ? '' : ` for ${child ? `sub-agent ${child.name}` : 'a sub-agent'}`
  return {
    title: approval.title ?? `Allow ${tool}${asker}?`,
    isGuarded: true,
    escape: 'stop the turn',
    body: width => [
      ...wrap(exact(why), { width, lead: '  ', style: dim }),
      ...(action.reason ? wrap(exact(action.reason), { width, lead: dim('  Its reason: ') }) : []),
      ...actionRows(action, { width, cwd: session.cwd }),
    ],
    note: width =>
      grants.flatMap((rule, index) => whole(rule, width, dim(index ? ' '.repeat(18) : '  A grant covers: '))),
    options: [ONCE, ...(grants.length > 0 ? LASTING : []), NO],
  }
}

function whole(text: string, width: number, lead: string, style?: Style): string[] {
  const lines = exact(text).split('\n')
  return lines.flatMap(line => wrapExactly(line, { width, lead, style }))
}

/** A mark tells a new line from a wrapped one. */
function commandRows(command: string, width: number): string[] {
  return command.split('\n').flatMap((line, index) => whole(line, width, index ? dim('  ↳ ') : accent('  $ '), bold))
}

function actionRows(action: Action, { width, cwd }: { width: number; cwd: string }): string[] {
  const { command, url, preview, summary, reads = [], writes = [], env = {} } = action
  const labelled = (label: string, values: string[]): string[] =>
    values.flatMap(value => whole(value, width, dim(`  ${label} `)))
  const exported = Object.entries(env).map(([name, value]) => `${name}=${value}`)
  // A diff names its files, but only the full path shows where one outside the workspace really is.
  const written = preview ? writes.filter(path => !path.startsWith(`${cwd}/`)) : writes
  return [
    ...(command ? commandRows(command, width) : []),
    ...(url ? whole(url, width, '  ', bold) : []),
    ...(summary && !command && !url && !preview ? whole(summary, width, '  ', bold) : []),
    ...(command && action.sandboxed === false ? [red('  Runs outside the sandbox.')] : []),
    ...labelled('in', action.cwd && action.cwd !== cwd ? [action.cwd] : []),
    ...labelled('with', exported),
    ...labelled(
      'reads',
      reads.filter(path => !writes.includes(path)),
    ),
    ...labelled('writes', written),
    ...(preview ? diffRows(preview, { width }) : []),
  ]
}
