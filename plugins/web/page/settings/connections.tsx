import type { ComponentChild } from 'preact'
import type { ConnectionSummary, Template } from '../../../providers/api.ts'
import { call } from '../client.ts'
import { notify } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { showForm } from '../ui/form.tsx'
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
          removal(id, 'Its settings and its stored key are forgotten.', () => after(call('connection.remove', { id }))),
        ]}
      >
        <Button run={() => call('connection.test', { id, model }).then(({ ok, message }) => notify(message, !ok))}>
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
        <Button kind="primary" icon="add" run={() => after(add(data?.templates ?? []))}>
          Add connection
        </Button>
      }
    />
  )
}

function add(templates: Template[]): Promise<unknown> {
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
      call('connection.set', {
        id: id || template,
        template,
        apiKey: apiKey || undefined,
        baseUrl: baseUrl || undefined,
        model: model || undefined,
      }),
  })
}

function edit(connection: ConnectionSummary): Promise<unknown> {
  const changed = (typed: string, before?: string): string | undefined =>
    typed && typed !== before ? typed : undefined
  return showForm({
    title: `Edit ${connection.id}`,
    action: 'Save',
    fields: {
      apiKey: { label: 'API key', type: 'password', hint: 'Leave it empty to keep the key as it is.' },
      baseUrl: { label: 'Base URL', value: connection.baseUrl },
      model: { label: 'Default model', value: connection.model },
    },
    submit: ({ apiKey, baseUrl, model }) =>
      call('connection.set', {
        id: connection.id,
        apiKey: changed(apiKey),
        baseUrl: changed(baseUrl, connection.baseUrl),
        model: changed(model, connection.model),
      }),
  })
}
