import { textOf } from '../../kit/content.ts'
import { remaining } from '../../kit/remaining.ts'
import { DscodeError } from '../../lib/errors.ts'
import { realFolder } from '../../lib/folder.ts'
import type { SessionSummary } from '../history/api.ts'
import type { SessionLog, SettingChanges } from '../sessions/api.ts'
import type { App } from './app-api.ts'
import { recentPrompts } from './composer/prompts.ts'
import { dim } from './terminal/style.ts'
import { clip, flat, SEPARATOR, shortPath } from './terminal/text.ts'

const MOST_LISTED = 2000
const STATES = { working: 'working', waiting: 'needs approval', open: '', closed: '' }

export async function startNew(app: App, title: string): Promise<void> {
  const { link } = app
  const { sessionId, settings, cwd } = link.conversation.snapshot ?? (await (await link.session()).snapshot())
  const changed = changedSettings(app.services.sessions.log(sessionId))
  const { connection, model, effort, context } = settings
  if (changed.has('model') || changed.has('connection')) Object.assign(app.carried, { connection, model })
  if (changed.has('effort')) app.carried.effort = effort
  if (changed.has('context')) app.carried.context = context
  // Command-line flags are the defaults of this run, but rights that were given for one project stay there.
  const flags = cwd === app.services.host.workspace ? app.launch.session : {}
  await app.moveTo({ cwd, settings: { ...flags.settings, ...app.carried }, overrides: flags.overrides })
  if (title) await app.link.command(`/rename ${title}`)
}

/** The settings that were given another value after the session's first. */
function changedSettings(log: SessionLog): Set<string> {
  const [first, ...later] = log.events({ types: ['settings'] })
  const start: SettingChanges = first?.data.changes ?? {}
  const entries = later.flatMap(({ data }) => Object.entries(data.changes))
  return new Set(entries.filter(([key, value]) => value !== start[key as keyof SettingChanges]).map(([key]) => key))
}

export async function openSession(app: App, idOrPrefix: string): Promise<void> {
  const { id, workspace } = app.services.sessions.find(idOrPrefix)
  if (id === app.link.current?.sessionId) return
  const cwd = realFolder(workspace, `If it has moved, run: dscode --resume ${id} --cwd FOLDER`)
  const isElsewhere = cwd !== app.link.workspace
  await app.moveTo({ sessionId: id, cwd })
  app.carried = {}
  if (isElsewhere) app.link.note({ kind: 'notice', text: `This session works in ${cwd}.` })
}

export async function resume(app: App, args: string): Promise<void> {
  if (args && args !== 'all') return openSession(app, args)
  const { history, sessions } = app.services
  if (!history) {
    throw new DscodeError('USAGE', {
      message: 'The "history" row is off, so there is no list.',
      hint: 'Use /resume ID.',
    })
  }
  const isAll = args === 'all'
  const { workspace } = app.link
  const { snapshot } = app.link.conversation
  const scope = { workspace: isAll ? undefined : workspace, limit: MOST_LISTED }
  const listed = await history.list(scope)
  const others = listed.filter(({ id }) => id !== snapshot?.sessionId)
  if (others.length === 0) {
    const text = isAll
      ? 'There is no other session.'
      : 'This project has no other session; /resume all lists every project.'
    return app.link.note({ kind: 'notice', text })
  }
  const picked = await app.screen.dock.choose({
    title: isAll ? 'Resume a session of any project' : 'Resume a session',
    searchable: true,
    find: async search => (await history.list({ ...scope, search })).map(({ id }) => id),
    options: others.map(session => ({
      label: session.title || 'Untitled',
      description: describe(session, isAll),
      value: session.id,
    })),
    preview: (id, width) => lastExchange(sessions.log(id)).map(row => dim(clip(row, width))),
  })
  if (picked) await openSession(app, picked)
}

function describe({ state, updatedAt, workspace }: SessionSummary, withWorkspace: boolean): string {
  return [STATES[state] || age(updatedAt), withWorkspace && shortPath(workspace)].filter(Boolean).join(SEPARATOR)
}

function age(time: number): string {
  const minutes = Math.floor((Date.now() - time) / 60_000)
  if (minutes < 1) return 'just now'
  if (minutes < 60) return `${minutes} min ago`
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / (24 * 60))} days ago`
}

function lastExchange(whole: SessionLog): string[] {
  const log = remaining(whole)
  const [prompt = ''] = recentPrompts(log, 1)
  return [`  › ${flat(prompt)}`, `  ${flat(textOf(log.last({ type: 'assistant' })?.data.content ?? []))}`]
}
