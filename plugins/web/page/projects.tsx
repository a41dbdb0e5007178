import { MEANING_OF_CHANGES, MEANING_OF_TRUST } from '../../../lib/project-code.ts'
import type { SessionSummary } from '../../history/api.ts'
import { call, type Output } from './client.ts'
import { deleteSession } from './delete-session.tsx'
import { exact } from './format.ts'
import { filter, go, lastWorkspace, refreshProjects, SESSIONS_A_PAGE, startFolder } from './state.ts'
import { confirm } from './ui/dialog.tsx'
import { Diff } from './ui/diff.tsx'
import { showForm } from './ui/form.tsx'
import type { Option } from './ui/menu.tsx'

export async function addProject(): Promise<void> {
  const workspace = await showForm({
    title: 'Add a project',
    action: 'Continue',
    fields: { path: { label: 'Folder', value: startFolder.value, placeholder: '~/code/my-project', isRequired: true } },
    submit: async ({ path }) => (await call('project.inspect', { path })).workspace,
  })
  if (workspace) await newSession(workspace)
}

export async function newSession(workspace: string): Promise<void> {
  if (!(await settleTrust(workspace))) return
  const id = await call('session.create', { workspace })
  lastWorkspace.value = workspace
  filter.value = { search: '', archived: false, limit: SESSIONS_A_PAGE }
  go(`sessions/${id}`)
}

/** Asks about a folder that is not trusted, or whose code has changed. False if the user cancels. */
export async function settleTrust(path: string): Promise<boolean> {
  const project = await call('project.inspect', { path })
  const { workspace, isTrusted, changes } = project
  if (isTrusted && changes.length === 0) return true
  const answer = await askTrust(project)
  if (answer) await call('project.trust', { workspace, changes })
  await refreshProjects()
  return answer !== undefined
}

function askTrust({ workspace, isTrusted, changes }: Output<'project.inspect'>): Promise<boolean | undefined> {
  const words = isTrusted
    ? { title: 'Use the changed project files?', yes: 'Use them as shown', no: 'Leave them off' }
    : { title: 'Trust this folder?', yes: 'Trust it', no: 'Only read it' }
  const body = (
    <>
      <pre class="output">{exact(workspace)}</pre>
      <p>{isTrusted ? MEANING_OF_CHANGES : MEANING_OF_TRUST}</p>
      {changes.map(({ diff }) => (
        <Diff text={diff} />
      ))}
    </>
  )
  return confirm({ ...words, body, isWide: changes.length > 0 })
}

export function sessionOptions({ id, title, archived }: Pick<SessionSummary, 'id' | 'title' | 'archived'>): Option[] {
  async function rename(): Promise<void> {
    await showForm({
      title: 'Rename the session',
      action: 'Rename',
      fields: { title: { label: 'Title', value: title, isRequired: true } },
      submit: values => call('session.rename', { id, ...values }),
    })
    await refreshProjects()
  }
  return [
    { label: 'Rename', run: rename },
    {
      label: archived ? 'Unarchive' : 'Archive',
      run: () => call('session.archive', { id, archived: !archived }).then(refreshProjects),
    },
    { label: 'Delete', isDanger: true, run: () => deleteSession(id, title) },
  ]
}
