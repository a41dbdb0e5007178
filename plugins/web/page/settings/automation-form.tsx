import type { Automation, Schedule } from '../../../automations/api.ts'
import { call, type Input, type Output } from '../client.ts'
import { shortPath } from '../format.ts'
import { currentProject, notify } from '../state.ts'
import { confirm } from '../ui/dialog.tsx'
import { type Field, fieldError, showForm } from '../ui/form.tsx'

const SCHEDULES = { cron: 'At set times', interval: 'At an interval', manual: 'Only when I run it' }
const ACCESS = {
  '': 'Your default',
  'read-only': 'read-only',
  'workspace-write': 'workspace-write',
  'auto-review': 'auto-review',
}
const MINUTES_A_YEAR = 366 * 24 * 60

type Values = ReturnType<typeof valuesOf>
type Name = keyof Values

/** Creates an automation, or changes one. The options that the form does not show stay as they are. */
export function editAutomation(automation?: Automation): Promise<unknown> {
  return showForm({
    title: automation ? `Edit ${automation.name}` : 'New automation',
    action: automation ? 'Save' : 'Create',
    fields: fieldsOf(valuesOf(automation)),
    async submit(typed) {
      const { caution } = await (automation ? update(automation, typed) : create(typed))
      if (caution) notify(`${typed.name} is saved. ${caution}`, true)
    },
  })
}

function valuesOf(automation: Automation | undefined) {
  const { name = '', prompt = '', schedule, options = {} } = automation ?? {}
  const cron = schedule?.kind === 'cron' ? schedule : undefined
  return {
    name,
    workspace: shortPath(automation?.workspace ?? currentProject()?.workspace ?? ''),
    prompt: prompt.trim(),
    kind: String(schedule?.kind ?? 'cron'),
    expression: cron?.expression ?? '0 9 * * 1-5',
    timezone: cron?.timezone ?? '',
    minutes: String(schedule?.kind === 'interval' ? schedule.seconds / 60 : 60),
    testCommand: options.testCommand ?? '',
    model: options.model ?? '',
    permission: options.permission ?? '',
    dailyTokenBudget: String(options.dailyTokenBudget ?? ''),
    queue: options.queue ?? '',
  }
}

function fieldsOf(values: Values): Record<Name, Field<Name>> {
  const isCron = ({ kind }: Values): boolean => kind === 'cron'
  const { permission } = values
  const fields: Record<Name, Field<Name>> = {
    name: { label: 'Name', isRequired: true },
    workspace: { label: 'Project folder', isRequired: true },
    prompt: { label: 'Prompt', type: 'lines', isRequired: true },
    kind: { label: 'Schedule', choices: SCHEDULES },
    expression: { label: 'Cron expression', isHalf: true, isRequired: true, when: isCron },
    timezone: { label: 'Time zone', isHalf: true, hint: "By default, this machine's.", when: isCron },
    minutes: { label: 'Minutes between runs', isRequired: true, when: ({ kind }) => kind === 'interval' },
    testCommand: { label: 'Test command', hint: 'A run is complete only once this passes.' },
    model: { label: 'Model', isHalf: true, placeholder: 'Your default' },
    permission: {
      label: 'Access',
      isHalf: true,
      choices: permission ? { ...ACCESS, [permission]: permission } : ACCESS,
    },
    dailyTokenBudget: { label: 'Tokens a day', isHalf: true, placeholder: 'Your default' },
    queue: { label: 'Queue of workers', isHalf: true, placeholder: 'None: it runs here' },
  }
  for (const name of namesIn(values)) fields[name].value = values[name]
  return fields
}

function create(typed: Values): Promise<Output<'automation.create'>> {
  const { name, workspace, prompt } = typed
  const options = optionsOf(typed, undefined)
  return call('automation.create', { name, workspace, prompt, schedule: scheduleOf(typed), options })
}

/** Saves only what the user changed, since a terminal or another tab may have changed the rest. */
async function update(opened: Automation, typed: Values): Promise<Output<'automation.update'>> {
  const { id } = opened
  const before = valuesOf(opened)
  const now = valuesOf((await call('automation.get', { id, offset: 0 })).automation)
  const edited = namesIn(typed).filter(name => typed[name] !== before[name])
  await settleClashes(
    edited.filter(name => now[name] !== before[name] && now[name] !== typed[name]),
    now,
  )
  const onlyEdited = <Given extends object>(given: Given): Partial<Given> =>
    Object.fromEntries(Object.entries(given).filter(([name]) => edited.includes(name as Name))) as Partial<Given>
  const { name, workspace, prompt, kind, expression, timezone, minutes } = typed
  const timing = onlyEdited({ kind, expression, timezone, minutes })
  const changes: Input<'automation.update'>['changes'] = {
    ...onlyEdited({ name, workspace, prompt }),
    ...(Object.keys(timing).length > 0 && { schedule: scheduleOf({ ...now, ...timing, kind }) }),
    options: onlyEdited(optionsOf(typed, null)),
  }
  return call('automation.update', { id, changes })
}

/** Throws unless the user wants their own values in the place of the other side's. */
async function settleClashes(names: Name[], now: Values): Promise<void> {
  if (names[0] === undefined) return
  const fields = fieldsOf(now)
  const body = names.map(name => [<p>{fields[name].label} is now:</p>, <pre class="output">{now[name]}</pre>])
  const title = 'Replace a change made elsewhere?'
  if (await confirm({ title, body, yes: 'Replace it with mine', isDanger: true })) return
  throw fieldError(names[0], 'Nothing was saved, since this was changed elsewhere while you edited it.')
}

function namesIn(values: Values): Name[] {
  return Object.keys(values) as Name[]
}

/** `unset` stands for an empty field. */
function optionsOf<Unset>({ testCommand, model, permission, dailyTokenBudget, queue }: Values, unset: Unset) {
  const tokens = dailyTokenBudget.replace(/[,_ ]/g, '')
  if (!/^([1-9]\d*)?$/.test(tokens)) throw fieldError('dailyTokenBudget', 'Give a whole number, such as 5,000,000.')
  return {
    testCommand: testCommand || unset,
    model: model || unset,
    permission: permission || unset,
    dailyTokenBudget: Number(tokens) || unset,
    queue: queue || unset,
  }
}

function scheduleOf({ kind, expression, timezone, minutes }: Values): Schedule {
  if (kind === 'cron') return { kind, expression, timezone: timezone || undefined }
  if (kind !== 'interval') return { kind: 'manual' }
  if (Number(minutes) >= 1 && Number(minutes) <= MINUTES_A_YEAR)
    return { kind, seconds: Math.round(Number(minutes) * 60) }
  throw fieldError('minutes', `Give a number from 1 to ${MINUTES_A_YEAR}, which is a year, not "${minutes}".`)
}
