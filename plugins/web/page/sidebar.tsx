import type { ComponentChild } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import type { SessionSummary } from '../../history/api.ts'
import { age, folderName } from './format.ts'
import { areNotificationsOn, toggleNotifications } from './notifications.ts'
import { addProject, newSession, sessionOptions } from './projects.tsx'
import {
  filter,
  folderForNewSession,
  isDrawerOpen,
  narrowWindow,
  type Project,
  projects,
  route,
  SESSIONS_A_PAGE,
  theme,
} from './state.ts'
import { sessionsWithDrafts } from './stored-drafts.ts'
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

const collapsed = new Set<string>()

export function focusSearch(): void {
  isDrawerOpen.value = narrowWindow.matches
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

/** A link to the page that is shown changes no route. */
function closeDrawerOnLink({ target }: Event): void {
  if ((target as Element).closest('a[aria-current]')) isDrawerOpen.value = false
}

export function Sidebar(): ComponentChild {
  const { search, archived } = filter.value
  const query = search.trim()
  const isFiltered = archived || query !== ''
  const shown = projects.value?.filter(({ sessions }) => !isFiltered || sessions.length > 0)
  const folder = folderForNewSession()
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Enter on a link is a click
    <aside class="sidebar" aria-label="Sidebar" onClick={closeDrawerOnLink}>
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
      <Button icon="add" run={() => (folder ? newSession(folder) : addProject())}>
        New session
      </Button>
      <label class="search">
        <Icon name="search" />
        <input
          type="search"
          aria-label="Search sessions"
          placeholder="Search"
          maxLength={1000}
          value={search}
          onInput={event => changeFilter({ search: event.currentTarget.value })}
        />
      </label>
      <div class="section-title">
        <span>{query ? 'Matches' : archived ? 'Archived' : 'Projects'}</span>
        <Button
          kind="quiet"
          icon="archive"
          label="Show archived sessions"
          pressed={archived}
          run={() => changeFilter({ archived: !archived })}
        />
        <Button kind="quiet" icon="add" label="Add a project" run={addProject} />
      </div>
      <nav class="projects" aria-label="Sessions" tabIndex={-1}>
        {shown?.map(project => (
          <ProjectGroup
            key={project.workspace}
            project={project}
            filterKey={isFiltered ? `${archived} ${query}` : ''}
          />
        ))}
        {shown?.length === 0 && <p class="none">{isFiltered ? 'No session matches.' : 'No projects yet.'}</p>}
      </nav>
      <nav class="pages" aria-label="Settings">
        {PAGES.map(([path, label, icon]) => (
          <a href={`#/${path}`} title={label} aria-current={route.value[0] === path ? 'page' : undefined}>
            <Icon name={icon} />
            <span>{label}</span>
          </a>
        ))}
      </nav>
    </aside>
  )
}

function ProjectGroup({ project, filterKey }: { project: Project; filterKey: string }): ComponentChild {
  const { workspace, exists, sessions, hasMore } = project
  const name = folderName(workspace)
  // Each search opens it, to show what was found. Afterwards it is as the user left it.
  const isOpen = filterKey !== '' || !collapsed.has(workspace)
  function onToggle({ currentTarget }: { currentTarget: HTMLDetailsElement }): void {
    if (filterKey) return
    if (currentTarget.open) collapsed.delete(workspace)
    else collapsed.add(workspace)
  }
  return (
    <section class="project">
      <details key={filterKey} open={isOpen} onToggle={onToggle}>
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
  const row = useRef<HTMLDivElement>(null)
  // The focus must not go with a row that is archived or deleted.
  useLayoutEffect(() => {
    const element = row.current
    return () => void (element?.contains(document.activeElement) && element.closest('nav')?.focus())
  }, [])
  return (
    <div class="session-row" ref={row}>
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

export function SessionState({ session }: { session: SessionSummary }): ComponentChild {
  const { id, state, updatedAt, archived } = session
  if (state === 'waiting') return <small class="badge warn">Waiting</small>
  const note = archived ? 'Archived' : route.value[1] !== id && sessionsWithDrafts().includes(id) && 'Draft'
  if (state !== 'working') return <small>{note || age(updatedAt)}</small>
  return (
    <small role="img" aria-label="Working">
      <Spinner />
    </small>
  )
}
