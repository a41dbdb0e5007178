import { messageOf } from '../../lib/errors.ts'
import type { ConnectionChange, Providers, Template } from '../providers/api.ts'
import type { App } from './app-api.ts'
import type { Dock } from './dock.ts'
import { red } from './terminal/style.ts'
import { clean, wrap } from './terminal/text.ts'

const OTHER: Template = { id: 'custom', needsKey: false }

/** Walks through a connection, unless the default one can be used. */
export async function ensureConnection(app: App): Promise<void> {
  const { providers } = app.services
  const { dock } = app.screen
  if (!providers) return
  const connections = await providers.list()
  if (connections.some(({ isDefault, key }) => isDefault && key !== 'missing')) return
  const templates = await providers.templates()
  for (let isFirst = true; ; isFirst = false) {
    const template = await dock.choose({
      title: 'Welcome to dscode. Which provider do you use?',
      isGuarded: isFirst,
      searchable: false,
      escape: 'leave',
      options: [
        ...templates.map(value => ({ label: value.id, description: value.baseUrl, value })),
        { label: 'another', description: 'Any server with the Chat Completions API', value: OTHER },
      ],
    })
    if (!template) return app.abandon()
    const change = await askDetails(dock, template)
    if (change && (await save(app, providers, change))) return
  }
}

async function askDetails(dock: Dock, template: Template): Promise<ConnectionChange | undefined> {
  const { id, needsKey, keyVariable } = template
  const change: ConnectionChange = { id, template: template === OTHER ? undefined : id, isDefault: true }
  if (!template.baseUrl) {
    change.baseUrl = await dock.askText({ title: 'Base URL', help: 'For example http://localhost:8000/v1' })
    if (!change.baseUrl) return undefined
  }
  if ((needsKey || template === OTHER) && !(keyVariable && process.env[keyVariable])) {
    const help = needsKey
      ? 'Paste it here. It is saved for your user only.'
      : 'Leave it empty if the server needs none.'
    const key = await dock.askText({ title: `API key for ${change.baseUrl ?? id}`, help, isSecret: true })
    if (key === undefined || (needsKey && !key)) return undefined
    change.apiKey = key || undefined
  }
  if (!template.model) {
    change.model = await dock.askText({
      title: 'Model',
      help: 'Its id, as the provider spells it. /model changes it later.',
    })
    if (!change.model) return undefined
  }
  return change
}

/** False to start again. */
async function save({ link, screen }: App, providers: Providers, change: ConnectionChange): Promise<boolean> {
  const activity = { label: 'Checking the connection', since: Date.now() }
  link.conversation.commands.add(activity)
  const { ok, message } = await providers
    .set(change)
    .then(({ id, model }) => providers.test({ id, model }))
    .catch(error => ({ ok: false, message: messageOf(error) }))
  link.conversation.commands.delete(activity)
  if (ok) return true
  const isKept = await screen.dock.choose({
    title: 'The connection did not work',
    escape: 'back',
    body: width => wrap(clean(message), { width, lead: '  ', style: red }),
    options: [
      { label: 'Enter it again', value: false },
      { label: 'Go on anyway', value: true },
    ],
  })
  return isKept ?? false
}
