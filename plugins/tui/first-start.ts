import { keepsProjectCodeOff, MEANING_OF_CHANGES, MEANING_OF_TRUST } from '../../lib/project-code.ts'
import type { OpenOptions } from '../agent/api.ts'
import type { Preset } from '../permissions/api.ts'
import type { App } from './app-api.ts'
import { ensureConnection } from './first-connection.ts'
import { bold } from './terminal/style.ts'
import { clean, wrap } from './terminal/text.ts'
import type { Option } from './views/choice-panel.ts'
import { diffRows, exact } from './views/diff.ts'

const SAVED_PRESET = { row: 'permissions', path: ['preset'] }
const PRESETS: Option<Preset>[] = [
  {
    label: 'workspace-write',
    description: 'Edits and runs here, in a sandbox; asks for more',
    value: 'workspace-write',
  },
  { label: 'ask', description: 'Asks before each edit and command', value: 'ask' },
  { label: 'auto-review', description: 'As workspace-write; a model answers the easy questions', value: 'auto-review' },
  { label: 'read-only', description: 'Changes nothing', value: 'read-only' },
]

/** Asks what is still open before a Host can work in a folder: connection, trust and preset. Usually that is nothing. */
export async function prepareWorkspace(app: App, options: OpenOptions & { cwd: string }): Promise<void> {
  const { trust } = app.services
  const { cwd, sessionId, settings, overrides } = options
  const isConnectionChosen = sessionId || settings?.connection || settings?.model?.includes('/')
  const { hostFlags } = app.launch
  const mayDefineConnections = hostFlags.some(flag => /^--(patch|set)/.test(flag))
  if (!isConnectionChosen && !mayDefineConnections) await ensureConnection(app)
  // --no-project-code trusts any folder for work and loads none of its code, whatever the answer would be.
  if (!trust || app.prepared.has(cwd) || keepsProjectCodeOff(hostFlags)) return
  app.prepared.add(cwd)
  if (trust.isTrusted(cwd)) return confirmChanges(app, cwd)
  if (!(await askTrust(app, cwd))) return
  await trust.record(cwd)
  if (!settings?.permission && !overrides?.permission) await askPreset(app)
}

async function askTrust(app: App, workspace: string): Promise<boolean> {
  const answer = await app.screen.dock.choose({
    title: 'Trust this folder?',
    isGuarded: true,
    escape: 'leave',
    body: width => [
      ...wrap(exact(workspace), { width, lead: '  ', style: bold }),
      ...wrap(MEANING_OF_TRUST, { width, lead: '  ' }),
    ],
    options: [
      { label: 'Yes, trust it', key: 'y', value: true },
      { label: 'No, only read it', key: 'n', value: false },
    ],
  })
  if (answer === undefined) return app.abandon()
  return answer
}

async function askPreset({ services: { config }, screen }: App): Promise<void> {
  if (!config || (await config.get(SAVED_PRESET)) !== undefined) return
  const value = await screen.dock.choose({
    title: 'What may the agent do without asking?',
    escape: 'skip',
    body: width => wrap('This becomes your default. /permissions changes it for a session.', { width, lead: '  ' }),
    options: PRESETS,
  })
  if (value) await config.set({ ...SAVED_PRESET, value })
}

async function confirmChanges({ services: { trust }, screen }: App, workspace: string): Promise<void> {
  const changes = (await trust?.changes?.(workspace)) ?? []
  if (changes.length === 0) return
  const text = `${MEANING_OF_CHANGES} ${changes.map(({ path }) => path).join(', ')}`
  const isAccepted = await screen.dock.choose({
    title: 'Use the changed project files?',
    isGuarded: true,
    escape: 'leave them off',
    body: width => [
      ...wrap(clean(text), { width, lead: '  ' }),
      ...changes.flatMap(({ diff }) => diffRows(diff, { width })),
    ],
    options: [
      { label: 'No, leave them off', key: 'n', value: false },
      { label: 'Yes, use them as shown', key: 'y', value: true },
    ],
  })
  if (isAccepted) trust?.renew?.({ workspace, changes })
}
