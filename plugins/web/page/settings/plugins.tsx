import type { ComponentChild } from 'preact'
import type { PackageInfo } from '../../../packages/api.ts'
import { call } from '../client.ts'
import { Badge } from '../ui/badge.tsx'
import { Button, Switch } from '../ui/button.tsx'
import { confirm } from '../ui/dialog.tsx'
import { showForm } from '../ui/form.tsx'
import { useLoaded } from '../use-loaded.ts'
import { ListPage, Row, removal } from './page.tsx'

export function Plugins(): ComponentChild {
  const { data, problem, after } = useLoaded(() => call('plugin.list', {}))
  const hasCode = data?.some(({ kind, state }) => kind === 'dscode' && state === 'enabled')
  // Only starting a plugin shows whether it loads, and that takes too long for the list to wait.
  const check = useLoaded(() => (hasCode ? call('plugin.check', {}) : undefined), { key: data })
  const rows = data?.map(plugin => {
    const { id, kind, version, state, description, source, problem, hooks, warnings = [] } = plugin
    const hooksOff =
      hooks?.areOn === false ? `Its hooks are off until you accept them with "dscode plugin enable ${id}".` : undefined
    const failure = state === 'enabled' ? check.data?.find(failed => failed.id === id)?.error : undefined
    return (
      <Row
        key={id}
        name={id}
        badges={[
          <Badge state={kind} />,
          version && <Badge state={version} />,
          (state === 'changed' || state === 'broken') && <Badge state={state} />,
          failure && <Badge state="failed" />,
        ]}
        description={description}
        detail={source}
        problems={[problem, failure, hooksOff, ...warnings]}
        menu={[
          { label: 'Update', run: () => after(call('plugin.update', { id })) },
          removal(id, 'New sessions will no longer load it.', () => after(call('plugin.remove', { id }))),
        ]}
      >
        <Switch label={`Enable ${id}`} isOn={state === 'enabled'} set={enabled => after(setEnabled(plugin, enabled))} />
      </Row>
    )
  })
  return (
    <ListPage
      title="Plugins"
      intro="Tools, commands, skills and servers that you have added. A change holds for sessions that open after it."
      icon="plug"
      empty="You have added no plugins."
      problems={[problem, check.problem]}
      rows={rows}
      actions={
        <Button kind="primary" icon="add" run={() => after(add())}>
          Add plugin
        </Button>
      }
    />
  )
}

async function setEnabled({ id, state, path }: PackageInfo, enabled: boolean): Promise<void> {
  const body = <p>The files in {path} have changed since you added it. They will run as you.</p>
  if (enabled && state === 'changed' && !(await confirm({ title: `Enable ${id}?`, body, yes: 'Enable' }))) return
  await call('plugin.enable', { id, enabled })
}

function add(): Promise<unknown> {
  return showForm({
    title: 'Add a plugin',
    intro: 'A plugin runs as you, outside the sandbox. Add only what you trust.',
    action: 'Add',
    canStop: true,
    fields: {
      source: {
        label: 'Source',
        hint: 'An npm package, a git address, or the full path of a file or folder.',
        isRequired: true,
      },
      id: { label: 'Name', hint: "By default, its package's or file's." },
    },
    submit: ({ source, id }, signal) => call('plugin.add', { source, id: id || undefined }, signal),
  })
}
