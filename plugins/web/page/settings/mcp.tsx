import type { ComponentChild } from 'preact'
import type { McpServerName } from '../../../mcp/api.ts'
import { forPage } from '../../remedies.ts'
import { call } from '../client.ts'
import { plural } from '../format.ts'
import { notify } from '../state.ts'
import { Badge } from '../ui/badge.tsx'
import { Button, Switch } from '../ui/button.tsx'
import { confirm, Dialog, showDialog } from '../ui/dialog.tsx'
import { Diff } from '../ui/diff.tsx'
import { useLoaded } from '../use-loaded.ts'
import { addServer, editServer } from './mcp-forms.ts'
import { ListPage, ownScope, ProjectPicker, Row, removal, settingsWorkspace } from './page.tsx'

export function McpServers(): ComponentChild {
  const workspace = settingsWorkspace()
  const { data, problem, after } = useLoaded(() => (workspace ? call('mcp.list', { workspace }) : undefined), {
    key: workspace,
  })
  const rows = data?.servers.map(({ name, scope, state, transport, target, tools, problem, warnings }) => {
    const server = { workspace, name }
    const hasLogin = transport !== 'stdio' && state !== 'disabled' && state !== 'invalid'
    const remove = (): Promise<void> => after(call('mcp.remove', { ...server, scope: ownScope(scope) }))
    return (
      <Row
        key={`${scope}/${name}`}
        name={name}
        badges={[<Badge state={scope} />, <Badge state={state} />]}
        description={tools.length > 0 ? `${plural(tools.length, 'tool')}: ${tools.join(', ')}` : undefined}
        detail={target}
        problems={[problem, ...warnings]}
        menu={[
          transport !== undefined && { label: 'Edit', run: () => after(editServer(server, transport === 'stdio')) },
          hasLogin && { label: 'Sign in', run: () => after(signIn(server)) },
          hasLogin && { label: 'Sign out', run: () => after(signOut(server)) },
          scope !== 'plugin' && removal(name, 'Its entry is deleted.', remove),
        ]}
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
        <Button kind="primary" icon="add" run={() => after(addServer(workspace))}>
          Add
        </Button>,
      ]}
    />
  )
}

async function test(server: McpServerName): Promise<void> {
  const { ok, message, changes } = await call('mcp.test', server)
  if (changes.length === 0) return notify(forPage(message), !ok)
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

/** The user follows a link, since a browser blocks a window that opens this long after the click. */
async function signIn(server: McpServerName): Promise<void> {
  const { id, url } = await call('mcp.beginLogin', server)
  const cancel = new AbortController()
  const outcome = call('mcp.finishLogin', { id }, cancel.signal)
  const isOver = await showDialog<boolean>(finish => {
    const close = (): void => finish(true)
    outcome.then(close, close)
    return (
      <Dialog title={`Sign in to ${server.name}`} dismiss={finish}>
        <div class="dialog-body">
          <p>
            Sign in at {new URL(url).host}, in a browser on the machine where dscode runs. This waits for five minutes.
          </p>
        </div>
        <footer>
          <button type="button" class="button" onClick={() => finish()}>
            Cancel
          </button>
          <a class="button primary" href={url} target="_blank" rel="noopener noreferrer" data-first>
            Open the sign-in page
          </a>
        </footer>
      </Dialog>
    )
  })
  if (!isOver) return cancel.abort()
  const { ok, message } = await outcome
  notify(`You are signed in. ${forPage(message)}`, !ok)
}

async function signOut(server: McpServerName): Promise<void> {
  await call('mcp.logout', server)
  // Its state would otherwise be that of the last test, when it was signed in.
  await call('mcp.test', server)
  notify(`You are signed out of ${server.name}.`)
}
