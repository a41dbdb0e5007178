import type { ComponentChild } from 'preact'
import { useEffect } from 'preact/hooks'
import type { SessionSummary } from '../../history/api.ts'
import { age, folderName } from './format.ts'
import { areNotificationsOn, toggleNotifications } from './notifications.ts'
import { addProject, newSession, sessionOptions } from './projects.tsx'
import {
  currentProject,
  filter,
  isSidebarOpen,
  type Project,
  projects,
  route,
  SESSIONS_A_PAGE,
  theme,
} from './state.ts'
import { Button } from './ui/button.tsx'
import { Icon, type IconName, Spinner } from './ui/icon.tsx'
import { showMenu } from './ui/menu.tsx'

const PAGES: [path: string, label: string, icon: IconName][] = [
  ['automations', 'Automations', 'clock'],
  ['connections', 'Connections', 'key'],
  ['skills', 'Skills', 'book'],
  ['plugins', 'Plugins', 'plug'],
  ['mcp', 'MCP servers', 'server'],
]

export function focusSearch(): void {
  isSidebarOpen.value = true
  document.querySelector<HTMLElement>('.search input')?.focus()
}

function changeFilter(change: Partial<typeof filter.value>): void {
  filter.value = { ...filter.value, limit: SESSIONS_A_PAGE, ...change }
}

function chooseTheme(anchor: HTMLElement): void {
  const names = { system: 'Follow the system', light: 'Light', dark: 'Dark' }
  const options = (['system', 'light', 'dark'] as const).map(value => ({
    label: names[value],
    current: theme.value === value,
    run: () => (theme.value = value),
  }))
  showMenu({ title: 'Theme', anchor, options })
}

export function Sidebar(): ComponentChild {
  const { search, archived } = filter.value
  const isFiltered = archived || search.trim() !== ''
  const shown = projects.value?.filter(({ sessions }) => !isFiltered || sessions.length > 0)
  const current = currentProject()
  const isOpen = isSidebarOpen.value
  useEffect(() => (isOpen ? focusSearch() : undefined), [isOpen])
  return (
    <aside class="sidebar" aria-label="Sidebar">
      <div class="brand">
        <a href="#/">
          <img src="/icon.svg" alt="" />
          dscode
        </a>
        <Button
          kind="quiet"
          icon="bell"
          label="Notifications"
          pressed={areNotificationsOn()}
          run={toggleNotifications}
        />
        <Button kind="quiet" icon="theme" label="Theme" run={chooseTheme} />
      </div>
      <Button icon="add" run={() => (current ? newSession(current.workspace) : addProject())}>
        New session
      </Button>
      <label class="search">
        <Icon name="search" />
        <input
          type="search"
          aria-label="Search sessions"
          placeholder="Search"
          value={search}
          onInput={event => changeFilter({ search: event.currentTarget.value })}
        />
      </label>
      <div class="section-title">
        <span>{archived ? 'Archived' : 'Projects'}</span>
        <Button
          kind="quiet"
          icon="archive"
          label="Show archived sessions"
          pressed={archived}
          run={() => changeFilter({ archived: !archived })}
        />
        <Button kind="quiet" icon="add" label="Add a project" run={addProject} />
      </div>
      <nav class="projects" aria-label="Sessions">
        {shown?.map(project => (
          <ProjectGroup key={project.workspace} project={project} />
        ))}
        {shown?.length === 0 && <p class="none">{isFiltered ? 'No session matches.' : 'No projects yet.'}</p>}
      </nav>
      <nav class="pages" aria-label="Settings">
        {PAGES.map(([path, label, icon]) => (
          <a href={`#/${path}`} aria-current={route.value[0] === path ? 'page' : undefined}>
            <Icon name={icon} />
            {label}
          </a>
        ))}
      </nav>
    </aside>
  )
}

function ProjectGroup({ project: { workspace, exists, sessions, hasMore } }: { project: Project }): ComponentChild {
  const name = folderName(workspace)
  return (
    <section class="project">
      <details open>
        <summary title={workspace}>
          <Icon name="folder" />
          <span>{name}</span>
        </summary>
        {sessions.map(session => (
          <SessionRow key={session.id} session={session} />
        ))}
        {hasMore && (
          <button type="button" class="more" onClick={() => changeFilter({ limit: filter.value.limit * 3 })}>
            Show more
          </button>
        )}
      </details>
      {exists && <Button kind="quiet" icon="add" label={`New session in ${name}`} run={() => newSession(workspace)} />}
    </section>
  )
}

function SessionRow({ session }: { session: SessionSummary }): ComponentChild {
  const title = session.title || 'New session'
  return (
    <div class="session-row">
      <a href={`#/sessions/${session.id}`} aria-current={route.value[1] === session.id ? 'page' : undefined}>
        <span title={title}>{title}</span>
        <SessionState session={session} />
      </a>
      <Button
        kind="quiet"
        icon="more"
        label={`Actions for ${title}`}
        run={anchor => showMenu({ title, anchor, options: sessionOptions(session) })}
      />
    </div>
  )
}

export function SessionState({ session: { state, updatedAt } }: { session: SessionSummary }): ComponentChild {
  if (state === 'waiting') return <small class="badge warn">Waiting</small>
  if (state !== 'working') return <small>{age(updatedAt)}</small>
  return (
    <small role="img" aria-label="Working">
      <Spinner />
    </small>
  )
}
