import type { ComponentChild } from 'preact'
import type { ConnectionSummary } from '../../../providers/api.ts'
import { forPage } from '../../remedies.ts'
import { call, type Input, Refusal } from '../client.ts'
import { notify } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { confirm } from '../ui/dialog.tsx'
import { fieldError, showForm } from '../ui/form.tsx'
import { useLoaded } from '../use-loaded.ts'
import { ListPage, Row, removal } from './page.tsx'

const KEYS: Record<ConnectionSummary['key'], string> = {
  stored: 'key stored',
  keychain: 'key in the keychain',
  environment: 'key from the environment',
  'not-needed': 'needs no key',
  missing: 'no key',
}

export function Connections(): ComponentChild {
  const { data, problem, after } = useLoaded(() => call('connection.list', {}))
  const rows = data?.connections.map(connection => {
    const { id, isDefault, key, model, baseUrl } = connection
    return (
      <Row
        key={id}
        name={id}
        badges={[
          isDefault && <span class="badge live">default</span>,
          <span class={`badge ${key === 'missing' ? 'warn' : ''}`}>{KEYS[key]}</span>,
        ]}
        description={model}
        detail={baseUrl}
        menu={[
          !isDefault && {
            label: 'Make it the default',
            run: () => after(call('connection.set', { id, isDefault: true })),
          },
          removal(
            id,
            () => consequencesOfRemoving(connection),
            () => after(call('connection.remove', { id })),
          ),
        ]}
      >
        <Button
          run={() => call('connection.test', { id, model }).then(({ ok, message }) => notify(forPage(message), !ok))}
        >
          Test
        </Button>
        <Button run={() => after(edit(connection))}>{key === 'missing' ? 'Set a key' : 'Edit'}</Button>
      </Row>
    )
  })
  return (
    <ListPage
      title="Connections"
      intro="Where your models come from. A key can be set here, and is never shown again."
      icon="key"
      empty="There are no connections."
      problems={[problem]}
      rows={rows}
      actions={
        <Button kind="primary" icon="add" run={() => after(add())}>
          Add connection
        </Button>
      }
    />
  )
}

async function consequencesOfRemoving({ id, isDefault }: ConnectionSummary): Promise<string[]> {
  const automations = await call('connection.automations', { id })
  return [
    'Its settings and its stored key are forgotten. A session that uses it needs another model before it can go on.',
    ...(isDefault ? ['It is your default connection, which new sessions start with.'] : []),
    ...(automations.length > 0 ? [`These automations use it: ${automations.join(', ')}.`] : []),
  ]
}

/** The server refuses to send a key to another address until the user has agreed. */
async function save(change: Input<'connection.set'>): Promise<ConnectionSummary> {
  try {
    return await call('connection.set', change)
  } catch (error) {
    if (!(error instanceof Refusal && error.code === 'PROVIDER_KEY_MOVES')) throw error
    const body = <p>{error.message} Whoever runs that server can read it.</p>
    const isAgreed = await confirm({ title: 'Send the key to the new address?', body, yes: 'Send it', isDanger: true })
    if (!isAgreed) throw fieldError('apiKey', 'Nothing was saved. Give the key for the new address.')
    return call('connection.set', { ...change, keyMayMove: true })
  }
}

async function add(): Promise<unknown> {
  const { templates } = await call('connection.list', {})
  return showForm({
    title: 'Add a connection',
    action: 'Add',
    fields: {
      template: { label: 'Provider', choices: Object.fromEntries(templates.map(({ id }) => [id, id])) },
      id: { label: 'Name', hint: "By default, the provider's." },
      apiKey: { label: 'API key', type: 'password' },
      baseUrl: { label: 'Base URL', hint: "By default, the provider's own." },
      model: { label: 'Default model' },
    },
    submit: ({ template, id, apiKey, baseUrl, model }) =>
      save({
        id: id || template,
        isNew: true,
        template,
        apiKey: apiKey || undefined,
        baseUrl: baseUrl || undefined,
        model: model || undefined,
      }),
  })
}

function edit(connection: ConnectionSummary): Promise<unknown> {
  const changed = (typed: string, before = ''): string | null | undefined =>
    typed === before ? undefined : typed || null
  const hint = "Empty it to use the provider's own."
  return showForm({
    title: `Edit ${connection.id}`,
    action: 'Save',
    fields: {
      apiKey: { label: 'API key', type: 'password', hint: 'Leave it empty to keep the key as it is.' },
      baseUrl: { label: 'Base URL', value: connection.baseUrl, hint },
      model: { label: 'Default model', value: connection.model, hint },
    },
    submit: ({ apiKey, baseUrl, model }) =>
      save({
        id: connection.id,
        apiKey: apiKey || undefined,
        baseUrl: changed(baseUrl, connection.baseUrl),
        model: changed(model, connection.model),
      }),
  })
}
