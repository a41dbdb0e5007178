import type { ComponentChild } from 'preact'
import type { McpApproval, McpServerName } from '../../../mcp/api.ts'
import { call } from '../client.ts'
import { plural } from '../format.ts'
import { notify } from '../state.ts'
import { Badge } from '../ui/badge.tsx'
import { Button, Switch } from '../ui/button.tsx'
import { confirm } from '../ui/dialog.tsx'
import { Diff } from '../ui/diff.tsx'
import { showForm } from '../ui/form.tsx'
import { useLoaded } from '../use-loaded.ts'
import { ListPage, ownScope, ProjectPicker, Row, removal, SCOPES, settingsWorkspace } from './page.tsx'

const APPROVALS: Record<McpApproval, string> = {
  prompt: 'Before every call',
  writes: 'Unless the server says that a tool only reads',
  auto: 'Never',
}

export function McpServers(): ComponentChild {
  const workspace = settingsWorkspace()
  const { data, problem, after } = useLoaded(() => (workspace ? call('mcp.list', { workspace }) : undefined), {
    key: workspace,
  })
  const rows = data?.servers.map(({ name, scope, state, target, tools, problem, warnings }) => {
    const server = { workspace, name }
    const remove = (): Promise<void> => after(call('mcp.remove', { ...server, scope: ownScope(scope) }))
    return (
      <Row
        key={`${scope}/${name}`}
        name={name}
        badges={[<Badge state={scope} />, <Badge state={state} />]}
        description={tools.length > 0 ? `${plural(tools.length, 'tool')}: ${tools.join(', ')}` : undefined}
        detail={target}
        problems={[problem, ...warnings]}
        menu={[scope !== 'plugin' && removal(name, 'Its entry is deleted.', remove)]}
      >
        <Button run={() => after(test(server))}>{state === 'changed' ? 'Review' : 'Test'}</Button>
        <Switch
          label={`Enable ${name}`}
          isOn={state !== 'disabled'}
          set={enabled => after(call('mcp.enable', { ...server, enabled }))}
        />
      </Row>
    )
  })
  return (
    <ListPage
      title="MCP servers"
      intro="Programs and addresses that give the agent more tools. Open sessions follow a change at their next turn."
      icon="server"
      empty="There are no MCP servers here."
      problems={[problem, ...(data?.problems ?? [])]}
      rows={rows}
      actions={[
        <ProjectPicker />,
        <Button kind="primary" icon="add" run={() => after(add(workspace))}>
          Add
        </Button>,
      ]}
    />
  )
}

async function test(server: McpServerName): Promise<void> {
  const { ok, message, changes } = await call('mcp.test', server)
  if (changes.length === 0) return notify(message, !ok)
  const body = [
    <p>These tools have changed, and are withheld until you approve them.</p>,
    changes.map(({ diff }) => <Diff text={diff} />),
  ]
  const isApproved = await confirm({
    title: `Approve the changes in ${server.name}?`,
    body,
    yes: 'Approve',
    isWide: true,
  })
  if (isApproved) await call('mcp.approve', { ...server, changes })
}

function add(workspace: string): Promise<unknown> {
  const isLocal = ({ kind }: { kind: string }): boolean => kind === 'command'
  const isRemote = ({ kind }: { kind: string }): boolean => kind === 'url'
  return showForm({
    title: 'Add an MCP server',
    action: 'Add',
    fields: {
      name: { label: 'Name', isHalf: true, isRequired: true },
      kind: { label: 'It is', isHalf: true, choices: { command: 'A program on this machine', url: 'An address' } },
      command: {
        label: 'Command',
        placeholder: 'npx -y some-server',
        hint: 'No shell reads it. Quote an argument that has spaces.',
        isRequired: true,
        when: isLocal,
      },
      env: { label: 'Variables', type: 'lines', hint: 'One NAME=VALUE a line.', when: isLocal },
      url: { label: 'URL', placeholder: 'https://', isRequired: true, when: isRemote },
      headers: { label: 'Headers', type: 'lines', hint: 'One NAME=VALUE a line.', when: isRemote },
      approval: { label: 'Ask me', choices: APPROVALS },
      scope: { label: 'Use it in', choices: SCOPES, value: 'user' },
    },
    async submit({ name, kind, command, env, url, headers, approval, scope }) {
      const target =
        kind === 'url' ? { url, headers: pairsOf(headers) } : { command: wordsOf(command), env: pairsOf(env) }
      const settings = { scope: ownScope(scope), approval: approval as McpApproval }
      const { warnings } = await call('mcp.add', { workspace, name, ...target, ...settings })
      if (warnings.length > 0) notify(warnings.join('\n'), true)
    },
  })
}

function wordsOf(command: string): string[] {
  const word = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g
  if (command.replace(word, '').trim()) throw new Error('A quotation mark in the command is not closed.')
  return (command.match(word) ?? []).map(text => text.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'))
}

function pairsOf(text: string): Record<string, string> | undefined {
  const pairs = text.split('\n').flatMap((line, index) => {
    const [, name, value = ''] = /^\s*([\w-]+)\s*[=:](.*)$/.exec(line) ?? []
    if (!name && line.trim()) throw new Error(`Line ${index + 1} is not NAME=VALUE.`)
    return name ? [[name, value.trim()]] : []
  })
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined
}
