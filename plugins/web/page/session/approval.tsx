import { useSignal } from '@preact/signals'
import type { ComponentChild } from 'preact'
import { useEffect } from 'preact/hooks'
import type { Snapshot } from '../../../agent/api.ts'
import type { Action, Answer, Approval } from '../../../approvals/api.ts'
import { call } from '../client.ts'
import { exact } from '../format.ts'
import { attempt, notify } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { Diff } from '../ui/diff.tsx'
import { Icon } from '../ui/icon.tsx'
import { scrollsByKey } from '../ui/overflow.tsx'
import { useKept } from '../use-kept.ts'

/** A double click on one question must not answer the next. */
const ARMING_MS = 500

interface Props {
  approval: Approval
  snapshot: Snapshot
  /** How many more are waiting. */
  later: number
}

/** It never takes the focus, so typing cannot answer it. */
export function ApprovalCard({ approval, snapshot, later }: Props): ComponentChild {
  const { tool, action, why, grants = [] } = approval
  const child = snapshot.facts.agents?.find(({ sessionId }) => sessionId === approval.sessionId)
  const asker = approval.sessionId === snapshot.sessionId ? '' : ` for ${child?.name ?? 'a sub-agent'}`
  const isArmed = useSignal(false)
  const message = useKept(`denial:${approval.sessionId}:${approval.id}`, '')
  useEffect(() => void setTimeout(() => (isArmed.value = true), ARMING_MS), [])
  useEffect(showFromStart, [])

  async function answer(given: Answer): Promise<void> {
    afterAnswer(await call('session.answer', { id: snapshot.sessionId, approval: approval.id, ...given }))
  }
  const deny = (): Promise<void> => answer({ decision: 'deny', message: message.value.trim() || undefined })
  const allow = (scope: Answer['scope'], label: string): ComponentChild => (
    <Button
      kind={scope === 'once' ? 'primary' : undefined}
      disabled={!isArmed.value}
      run={() => answer({ decision: 'allow', scope })}
    >
      {label}
    </Button>
  )

  return (
    <section class="approval" aria-label="Approval">
      <h2 aria-live="assertive">
        <Icon name="shield" />
        {exact(approval.title ?? `Allow ${tool}${asker}?`)}
        {later > 0 && <span class="badge">{later} more</span>}
      </h2>
      <div class="question" ref={scrollsByKey}>
        <p class="muted">{exact(why)}</p>
        <ActionView action={action} cwd={snapshot.cwd} />
      </div>
      <Facts facts={[['A grant covers', grants]]} />
      <footer>
        <input
          aria-label="Why you deny it"
          placeholder="If you deny it, tell the model why"
          value={message.value}
          onInput={event => (message.value = event.currentTarget.value)}
          onKeyDown={event => event.key === 'Enter' && !event.isComposing && isArmed.value && attempt(deny)}
        />
        <Button disabled={!isArmed.value} run={deny}>
          Deny
        </Button>
        {grants.length > 0 && [allow('project', 'Allow for project'), allow('session', 'Allow for session')]}
        {allow('once', 'Allow once')}
      </footer>
    </section>
  )
}

/** In a short window the whole dock scrolls, and the last answer has left it at its buttons. */
export function showFromStart(): void {
  document.querySelector('.dock')?.scrollTo({ top: 0 })
}

export function afterAnswer(wasFirst: boolean): void {
  // The button that has the focus is about to go.
  document.querySelector<HTMLElement>('.composer textarea')?.focus()
  if (!wasFirst) notify('That was already answered.')
}

function ActionView({ action, cwd }: { action: Action; cwd: string }): ComponentChild {
  const { command, url, preview, summary, reason, reads = [], writes = [], env = {} } = action
  const subjects = [command, url, !command && !url && !preview && summary]
  return (
    <>
      {command && action.sandboxed === false && <p class="bad">Runs outside the sandbox.</p>}
      {subjects.map(subject => subject && <pre class="output subject">{exact(subject)}</pre>)}
      <Facts
        facts={[
          ['Its reason', reason ? [reason] : []],
          ['In', action.cwd && action.cwd !== cwd ? [action.cwd] : []],
          ['With', Object.entries(env).map(([name, value]) => `${name}=${value}`)],
          ['Reads', reads.filter(path => !writes.includes(path))],
          // A diff names its files, but only the full path shows where one outside the workspace really is.
          ['Writes', preview ? writes.filter(path => !path.startsWith(`${cwd}/`)) : writes],
        ]}
      />
      {preview && <Diff text={preview} />}
    </>
  )
}

function Facts({ facts }: { facts: [label: string, values: string[]][] }): ComponentChild {
  return (
    <dl class="facts" ref={scrollsByKey}>
      {facts.map(([label, values]) => values.length > 0 && [<dt>{label}</dt>, <dd>{exact(values.join('\n'))}</dd>])}
    </dl>
  )
}
