import type { ComponentChild } from 'preact'
import { call, type Input } from '../client.ts'
import { shortPath } from '../format.ts'
import { Badge } from '../ui/badge.tsx'
import { Button, Switch } from '../ui/button.tsx'
import { confirm } from '../ui/dialog.tsx'
import { showForm } from '../ui/form.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { useLoaded } from '../use-loaded.ts'
import { ListPage, ownScope, ProjectPicker, Row, removal, scopesIn, settingsWorkspace } from './page.tsx'

export function Skills(): ComponentChild {
  const workspace = settingsWorkspace()
  const { data, problem, after } = useLoaded(() => (workspace ? call('skill.list', { workspace }) : undefined), {
    key: workspace,
  })
  const rows = data?.map(({ name, plugin, scope, state, description, folder, problem, warnings, removable }) => {
    const skill = { workspace, id: plugin ? `${plugin}:${name}` : name }
    const exact = { ...skill, folder }
    const isSwitchable = state === 'enabled' || state === 'disabled'
    return (
      <Row
        key={folder}
        name={name}
        badges={[<Badge state={plugin ?? scope} />, !isSwitchable && <Badge state={state} />]}
        description={description}
        detail={scope === 'built-in' ? undefined : shortPath(folder)}
        problems={[problem, ...warnings]}
        menu={[
          { label: 'Read it', run: () => read(exact) },
          removable &&
            removal(name, `${shortPath(folder)} is moved into dscode's home.`, () =>
              after(call('skill.remove', exact)),
            ),
        ]}
      >
        {isSwitchable && (
          <Switch
            label={`Enable ${name}`}
            isOn={state === 'enabled'}
            set={enabled => after(call('skill.enable', { ...skill, enabled }))}
          />
        )}
      </Row>
    )
  })
  return (
    <ListPage
      title="Skills"
      intro="Instructions that the agent loads when a task calls for them, or when you write $name."
      icon="book"
      empty="There are no skills here."
      problems={[problem]}
      rows={rows}
      actions={[
        <ProjectPicker />,
        <Button kind="primary" icon="add" run={() => after(importSkill(workspace))}>
          Import
        </Button>,
      ]}
    />
  )
}

async function read(skill: Input<'skill.get'>): Promise<void> {
  const { name, body } = await call('skill.get', skill)
  await confirm({ title: name, body: <Markdown text={body} />, isWide: true })
}

function importSkill(workspace: string): Promise<unknown> {
  return showForm({
    title: 'Import a skill',
    action: 'Import',
    fields: {
      path: {
        label: 'Folder',
        hint: 'The one that holds SKILL.md. It is copied.',
        placeholder: '~/skills/review',
        isRequired: true,
      },
      scope: { label: 'Use it in', choices: scopesIn(workspace) },
    },
    submit: ({ path, scope }) => call('skill.import', { workspace, path, scope: ownScope(scope) }),
  })
}
