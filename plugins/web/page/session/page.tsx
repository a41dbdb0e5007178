import { useSignal } from '@preact/signals'
import type { ComponentChild } from 'preact'
import { useLayoutEffect, useMemo } from 'preact/hooks'
import type { SessionSummary } from '../../../history/api.ts'
import type { StatusField } from '../../../status/api.ts'
import { ChangesButton, ChangesView, leaveChanges, showsChanges } from '../changes/view.tsx'
import { exact, shortPath } from '../format.ts'
import { sessionOptions } from '../projects.tsx'
import { detail, projects } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { Icon } from '../ui/icon.tsx'
import { showMenu } from '../ui/menu.tsx'
import { TopBar } from '../ui/top-bar.tsx'
import { ApprovalCard } from './approval.tsx'
import { runCommand } from './commands.tsx'
import { Composer } from './composer.tsx'
import { PageLink } from './page-link.ts'
import { Panel } from './panel.tsx'
import { QuestionCard } from './question.tsx'
import { Standing } from './standing.tsx'
import { TranscriptView } from './transcript.tsx'

const DETAILS = [
  { value: 'summary', label: 'Summary', description: 'Messages and answers only' },
  { value: 'normal', label: 'Normal', description: 'With tool calls and diffs' },
  { value: 'verbose', label: 'Verbose', description: 'With thinking and whole outputs' },
] as const

const ACTIONS = [
  { label: 'Retry', line: '/retry' },
  { label: 'Compact', line: '/compact' },
  { label: 'Rewind…', line: '/rewind' },
  { label: 'Show changes', line: '/diff' },
  { label: 'Review the changes', line: '/review' },
  { label: 'Jobs…', line: '/jobs' },
  { label: 'Fork', line: '/fork' },
]

const roomForPanel = matchMedia('(min-width: 1200px)')

export function SessionPage({ id }: { id: string }): ComponentChild {
  const link = useMemo(() => new PageLink(id), [id])
  useLayoutEffect(() => link.start(), [link])
  const panelChoice = useSignal<boolean>()
  if (link.failure.value) {
    return <Missing reason={link.failure.value} draft={link.draft.text.value} />
  }

  const snapshot = link.snapshot.value
  const session = latestSummary(link)
  const { goal, agents } = snapshot?.facts ?? {}
  const hasPanel = panelChoice.value ?? (roomForPanel.matches && Boolean(goal || agents?.length))
  const [approval, ...laterApprovals] = snapshot?.approvals ?? []
  const [question] = snapshot?.facts.questions ?? []
  return (
    <>
      <TopBar title={session ? session.title || 'New session' : ''} subtitle={session && <Place session={session} />}>
        <Button kind="chip" label={`Level of detail: ${detail.value}`} run={chooseDetail}>
          {DETAILS.find(({ value }) => value === detail.value)?.label}
          <Icon name="down" />
        </Button>
        <ChangesButton link={link} />
        <Button
          kind="quiet"
          icon="panel"
          label="Goal, plan and usage"
          pressed={hasPanel}
          run={() => (panelChoice.value = !hasPanel)}
        />
        <Button kind="quiet" icon="more" label="Session actions" run={anchor => showActions(link, anchor)} />
      </TopBar>
      <div class="session">
        <div class="thread">
          {showsChanges() ? <ChangesView link={link} /> : <TranscriptView link={link} />}
          <div class="dock">
            <Standing link={link} />
            {approval && snapshot && (
              <ApprovalCard key={approval.id} approval={approval} snapshot={snapshot} later={laterApprovals.length} />
            )}
            {question && !approval && snapshot && (
              <QuestionCard key={question.id} question={question} sessionId={snapshot.sessionId} />
            )}
            <Composer link={link} />
            <StatusFields fields={snapshot?.facts.status ?? []} />
          </div>
        </div>
        {hasPanel && <Panel link={link} />}
      </div>
    </>
  )
}

/** The list is the first to hear of a new title. */
function latestSummary({ session, snapshot }: PageLink): SessionSummary | undefined {
  const known = session.value
  const listed = projects.value?.flatMap(({ sessions }) => sessions).find(({ id }) => id === known?.id)
  return listed ?? (known && { ...known, title: snapshot.value?.facts.title || known.title })
}

function StatusFields({ fields }: { fields: StatusField[] }): ComponentChild {
  if (fields.length === 0) return null
  return (
    <section class="status-fields" aria-label="Status">
      {fields.map(({ label, text, tone = '', hidesLabel }) => (
        <span class={`badge ${tone === 'warning' ? 'warn' : tone}`}>
          {exact(hidesLabel ? text : `${label}: ${text}`)}
        </span>
      ))}
    </section>
  )
}

function Place({ session: { parentId, workspace } }: { session: SessionSummary }): ComponentChild {
  return parentId ? <a href={`#/sessions/${parentId}`}>A sub-agent. Back to its parent</a> : shortPath(workspace)
}

function chooseDetail(anchor: HTMLElement): void {
  const options = DETAILS.map(level => ({
    ...level,
    current: level.value === detail.value,
    run: () => (detail.value = level.value),
  }))
  showMenu({ title: 'Level of detail', anchor, options })
}

function showActions(link: PageLink, anchor: HTMLElement): void {
  const session = latestSummary(link)
  const commands = ACTIONS.map(({ label, line }) => ({
    label,
    run() {
      leaveChanges(link)
      return runCommand(link, line)
    },
  }))
  showMenu({ title: 'Session actions', anchor, options: [...commands, ...(session ? sessionOptions(session) : [])] })
}

function Missing({ reason, draft }: { reason: string; draft: string }): ComponentChild {
  return (
    <>
      <TopBar title="Session" />
      <div class="page">
        <div class="empty">
          <Icon name="alert" />
          <h2>This session cannot be opened</h2>
          <p>{reason}</p>
          <a href="#/">Back to your projects</a>
        </div>
        {draft && <pre class="output">{`Your unsent draft:\n\n${draft}`}</pre>}
      </div>
    </>
  )
}
