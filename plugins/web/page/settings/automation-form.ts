import type { Automation, Schedule } from '../../../automations/api.ts'
import { call } from '../client.ts'
import { shortPath } from '../format.ts'
import { currentProject } from '../state.ts'
import { showForm } from '../ui/form.tsx'

const SCHEDULES = { cron: 'At set times', interval: 'At an interval', manual: 'Only when I run it' }
const ACCESS = {
  '': 'Your default',
  'read-only': 'read-only',
  'workspace-write': 'workspace-write',
  'auto-review': 'auto-review',
}

/** Creates an automation, or changes one. The options that the form does not show stay as they are. */
export function editAutomation(automation?: Automation): Promise<unknown> {
  const { schedule, options = {}, workspace = currentProject()?.workspace ?? '' } = automation ?? {}
  const cron = schedule?.kind === 'cron' ? schedule : undefined
  const isCron = ({ kind }: { kind: string }): boolean => kind === 'cron'
  const { permission = '' } = options
  return showForm({
    title: automation ? `Edit ${automation.name}` : 'New automation',
    action: automation ? 'Save' : 'Create',
    fields: {
      name: { label: 'Name', value: automation?.name, isRequired: true },
      workspace: { label: 'Project folder', value: shortPath(workspace), isRequired: true },
      prompt: { label: 'Prompt', type: 'lines', value: automation?.prompt, isRequired: true },
      kind: { label: 'Schedule', choices: SCHEDULES, value: schedule?.kind },
      expression: {
        label: 'Cron expression',
        isHalf: true,
        value: cron?.expression ?? '0 9 * * 1-5',
        isRequired: true,
        when: isCron,
      },
      timezone: {
        label: 'Time zone',
        isHalf: true,
        value: cron?.timezone,
        hint: "By default, this machine's.",
        when: isCron,
      },
      minutes: {
        label: 'Minutes between runs',
        value: String(schedule?.kind === 'interval' ? schedule.seconds / 60 : 60),
        isRequired: true,
        when: ({ kind }) => kind === 'interval',
      },
      testCommand: {
        label: 'Test command',
        value: options.testCommand,
        hint: 'A run is complete only once this passes.',
      },
      model: { label: 'Model', isHalf: true, value: options.model, placeholder: 'Your default' },
      permission: {
        label: 'Access',
        isHalf: true,
        value: permission,
        choices: permission ? { ...ACCESS, [permission]: permission } : ACCESS,
      },
    },
    async submit({ name, workspace, prompt, testCommand, model, permission, ...timing }) {
      const definition = { name, workspace, prompt, schedule: scheduleOf(timing) }
      const orElse = <Unset>(unset: Unset) => ({
        testCommand: testCommand || unset,
        model: model || unset,
        permission: permission || unset,
      })
      if (automation) await call('automation.update', { id: automation.id, ...definition, options: orElse(null) })
      else await call('automation.create', { ...definition, options: orElse(undefined) })
    },
  })
}

function scheduleOf(typed: Record<'kind' | 'expression' | 'timezone' | 'minutes', string>): Schedule {
  const { kind, expression, timezone, minutes } = typed
  if (kind === 'cron') return { kind, expression, timezone: timezone || undefined }
  if (kind !== 'interval') return { kind: 'manual' }
  if (!(Number(minutes) >= 1)) throw new Error(`The minutes between runs must be a number from 1 up, not "${minutes}".`)
  return { kind, seconds: Math.round(Number(minutes) * 60) }
}
