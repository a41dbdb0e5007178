import { type Signal, useSignal } from '@preact/signals'
import type { ComponentChild } from 'preact'
import type { Automation, Run } from '../../../automations/api.ts'
import { forPage } from '../../remedies.ts'
import { call } from '../client.ts'
import { count, duration, folderName, moment, plural } from '../format.ts'
import { go } from '../state.ts'
import { Badge } from '../ui/badge.tsx'
import { Button, Switch } from '../ui/button.tsx'
import { useLoaded } from '../use-loaded.ts'
import { editAutomation } from './automation-form.tsx'
import { ListPage, Row, removal } from './page.tsx'

const everyMs = 2000
const STANDSTILLS: Partial<Record<Automation['status'], string>> = {
  disabled: 'It is paused, so its schedule starts no runs.',
  retired: 'It was removed, and will not run again. Its runs are kept.',
}

export function Automations(): ComponentChild {
  const offsets = useSignal<number[]>([])
  const offset = offsets.value.at(-1) ?? 0
  const { data, problem, after } = useLoaded(() => call('automation.list', { offset }), { key: offset, everyMs })
  const rows = data?.automations.map(automation => {
    const { id, name, prompt, status, lastRun, caution } = automation
    return (
      <Row
        key={id}
        name={name}
        href={`#/automations/${id}`}
        badges={[status === 'disabled' && <Badge state="paused" />, lastRun && <Badge state={lastRun.status} />]}
        problems={[caution]}
        description={prompt}
        detail={timingOf(automation)}
        menu={[
          { label: 'Edit', run: () => after(editAutomation(automation)) },
          removal(name, 'It will not run again. Its runs and their sessions are kept.', () =>
            after(call('automation.delete', { id })),
          ),
        ]}
      >
        <Button run={() => call('automation.run', { id }).then(() => go(`automations/${id}`))}>Run now</Button>
        <Switch
          label={`Enable ${name}`}
          isOn={status === 'enabled'}
          set={enabled => after(call('automation.enable', { id, enabled }))}
        />
      </Row>
    )
  })
  return (
    <ListPage
      title="Automations"
      intro="Prompts that run on a schedule, each time in a new session. Whatever would need your approval is denied."
      icon="clock"
      empty="There are no automations yet."
      problems={[problem]}
      rows={rows}
      actions={
        <Button kind="primary" icon="add" run={() => after(editAutomation())}>
          New automation
        </Button>
      }
    >
      <Pager offsets={offsets} next={data?.nextOffset} />
    </ListPage>
  )
}

export function AutomationPage({ id }: { id: string }): ComponentChild {
  const offsets = useSignal<number[]>([])
  const offset = offsets.value.at(-1) ?? 0
  const { data, problem, after } = useLoaded(() => call('automation.get', { id, offset }), { key: offset, everyMs })
  const automation = data?.automation
  const isRemoved = automation?.status === 'retired'
  return (
    <ListPage
      title={automation?.name ?? 'Automation'}
      intro={
        automation && [
          STANDSTILLS[automation.status] && <p class="callout warn">{STANDSTILLS[automation.status]}</p>,
          <p class="plain prompt">{automation.prompt}</p>,
          <p>{timingOf(automation)}</p>,
        ]
      }
      icon="clock"
      empty={isRemoved ? 'It never ran.' : 'It has not run yet.'}
      problems={[problem, data?.caution]}
      rows={data?.runs.map(run => <RunRow key={run.id} run={run} />)}
      actions={
        automation &&
        !isRemoved && [
          <Switch
            label={`Enable ${automation.name}`}
            isOn={automation.status === 'enabled'}
            set={enabled => after(call('automation.enable', { id, enabled }))}
          />,
          <Button run={() => after(editAutomation(automation))}>Edit</Button>,
          <Button kind="primary" run={() => after(call('automation.run', { id }))}>
            Run now
          </Button>,
        ]
      }
    >
      <Pager offsets={offsets} next={data?.nextOffset} />
    </ListPage>
  )
}

function RunRow({ run }: { run: Run }): ComponentChild {
  const { createdAt, startedAt, endedAt, status, trigger, tokens, detail, sessionId } = run
  const figures = [trigger, startedAt && endedAt && duration(endedAt - startedAt), tokens && `${count(tokens)} tokens`]
  return (
    <Row
      name={moment(createdAt)}
      badges={<Badge state={status} />}
      description={detail ? (status === 'completed' ? detail : forPage(detail)) : undefined}
      detail={figures.filter(Boolean).join(' · ')}
    >
      {sessionId && (
        <a class="button" href={`#/sessions/${sessionId}`}>
          Open session
        </a>
      )}
    </Row>
  )
}

function timingOf({ workspace, schedule, nextRunAt }: Automation): string {
  const parts = [folderName(workspace)]
  if (schedule.kind === 'cron') parts.push(`${schedule.expression} (${schedule.timezone})`)
  else
    parts.push(
      schedule.kind === 'interval' ? `every ${plural(Math.round(schedule.seconds / 6) / 10, 'minute')}` : 'manual',
    )
  if (nextRunAt) parts.push(`next ${moment(nextRunAt)}`)
  return parts.join(' · ')
}

/** `offsets` are those of the pages that led here. */
function Pager({ offsets, next }: { offsets: Signal<number[]>; next: number | null | undefined }): ComponentChild {
  return (
    <footer class="pager">
      {offsets.value.length > 0 && <Button run={() => (offsets.value = offsets.value.slice(0, -1))}>Previous</Button>}
      {next && <Button run={() => (offsets.value = [...offsets.value, next])}>Next</Button>}
    </footer>
  )
}
