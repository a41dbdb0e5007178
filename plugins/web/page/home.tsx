import type { ComponentChild } from 'preact'
import { call } from './client.ts'
import { folderName, shortPath } from './format.ts'
import { addProject, newSession, settleTrust } from './projects.tsx'
import { SessionState } from './sidebar.tsx'
import { folderForNewSession, type Project, projects, startFolder } from './state.ts'
import { Button } from './ui/button.tsx'
import { Icon } from './ui/icon.tsx'
import { TopBar } from './ui/top-bar.tsx'
import { useLoaded } from './use-loaded.ts'

const RECENT = 3

export function Home(): ComponentChild {
  const { data } = useLoaded(() => call('connection.list', {}))
  const folder = startFolder.value
  const isListed = projects.value?.some(({ workspace }) => workspace === folder)
  const isNew = folder === folderForNewSession() && Boolean(projects.value?.length) && !isListed
  const lacksKey = data?.connections.some(({ isDefault, key }) => isDefault && key === 'missing')
  return (
    <>
      <TopBar title="Projects">
        <Button kind="primary" icon="add" run={addProject}>
          Add project
        </Button>
      </TopBar>
      <div class="page">
        {lacksKey && (
          <p class="callout warn">
            The default connection has no key yet. <a href="#/connections">Set one</a> before you start a session.
          </p>
        )}
        {projects.value?.length === 0 && (
          <div class="empty">
            <img src="/icon.svg" alt="" />
            <h2>Welcome to dscode</h2>
            <p>Add a folder to work in. Sessions that you start in a terminal show up here too.</p>
            {folder && <Button run={() => newSession(folder)}>Work in {shortPath(folder)}</Button>}
          </div>
        )}
        <div class="cards">
          {isNew && (
            <Card project={{ workspace: folder, exists: true, isTrusted: false, sessions: [], hasMore: false }} />
          )}
          {projects.value?.map(project => (
            <Card key={project.workspace} project={project} />
          ))}
        </div>
      </div>
    </>
  )
}

function Card({ project: { workspace, exists, isTrusted, sessions } }: { project: Project }): ComponentChild {
  return (
    <section class="card">
      <h2>
        <Icon name="folder" />
        <span>{folderName(workspace)}</span>
        {!(exists && isTrusted) && <span class="badge warn">{exists ? 'Not trusted' : 'Missing'}</span>}
      </h2>
      <small>{shortPath(workspace)}</small>
      <div class="recent">
        {sessions.slice(0, RECENT).map(session => (
          <a href={`#/sessions/${session.id}`}>
            <span>{session.title || 'New session'}</span>
            <SessionState session={session} />
          </a>
        ))}
      </div>
      {exists && (
        <footer>
          <Button run={() => newSession(workspace)}>Start a session</Button>
          {!isTrusted && <Button run={() => settleTrust(workspace)}>Trust…</Button>}
        </footer>
      )}
    </section>
  )
}
