import type { ComponentChild, ComponentChildren } from 'preact'
import { forPage } from '../../remedies.ts'
import { folderName, shortPath } from '../format.ts'
import { currentProject, lastWorkspace, projects, userHome } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { confirm } from '../ui/dialog.tsx'
import { Icon, type IconName } from '../ui/icon.tsx'
import { type Option, showMenu } from '../ui/menu.tsx'
import { Folded } from '../ui/overflow.tsx'
import { TopBar } from '../ui/top-bar.tsx'

interface PageProps {
  title: string
  intro: ComponentChildren
  icon: IconName
  /** What to say when there are no rows. */
  empty: string
  actions: ComponentChildren
  problems: (string | undefined)[]
  /** Undefined while they load. */
  rows: ComponentChild[] | undefined
  children?: ComponentChildren
}

export function ListPage({ title, intro, icon, empty, actions, problems, rows, children }: PageProps): ComponentChild {
  return (
    <>
      <TopBar title={title}>{actions}</TopBar>
      <div class="page">
        <div class="intro">{intro}</div>
        {problems.map(problem => problem && <p class="callout bad">{forPage(problem)}</p>)}
        {rows?.length ? <ul class="rows">{rows}</ul> : null}
        {rows?.length === 0 && (
          <div class="empty boxed">
            <Icon name={icon} />
            <p>{empty}</p>
          </div>
        )}
        {children}
      </div>
    </>
  )
}

interface RowProps {
  name: string
  href?: string
  badges?: ComponentChildren
  description?: string
  /** Shown in a fixed font. */
  detail?: string
  problems?: (string | undefined)[]
  menu?: (Option | false)[]
  children?: ComponentChildren
}

export function Row({
  name,
  href,
  badges,
  description,
  detail,
  problems = [],
  menu = [],
  children,
}: RowProps): ComponentChild {
  const options = menu.filter(option => option !== false)
  return (
    <li aria-label={name}>
      <div class="about">
        <h2>
          {href ? <a href={href}>{name}</a> : name}
          {badges}
        </h2>
        {description && <Folded>{description}</Folded>}
        {detail && <code>{detail}</code>}
        {problems.map(problem => problem && <p class="bad">{forPage(problem)}</p>)}
      </div>
      <div class="actions">
        {children}
        {options.length > 0 && (
          <Button
            kind="quiet"
            icon="more"
            label={`Actions for ${name}`}
            run={anchor => showMenu({ title: name, anchor, options })}
          />
        )}
      </div>
    </li>
  )
}

/** A function gives the consequences that must be looked up first. */
export function removal(name: string, consequence: string | (() => Promise<string[]>), remove: () => unknown): Option {
  async function run(): Promise<void> {
    const body = (typeof consequence === 'string' ? [consequence] : await consequence()).map(text => <p>{text}</p>)
    if (await confirm({ title: `Remove ${name}?`, body, yes: 'Remove', isDanger: true })) await remove()
  }
  return { label: 'Remove', isDanger: true, run }
}

/** With no project, what belongs to the user is seen from their home. Empty until the projects have loaded. */
export function settingsWorkspace(): string {
  return currentProject()?.workspace ?? userHome.value
}

export function ProjectPicker(): ComponentChild {
  const current = currentProject()?.workspace
  const options = (projects.value ?? [])
    .filter(({ exists }) => exists)
    .map(({ workspace }) => ({
      label: folderName(workspace),
      description: shortPath(workspace),
      current: workspace === current,
      run: () => (lastWorkspace.value = workspace),
    }))
  return (
    current && (
      <Button
        kind="chip"
        icon="folder"
        label={`Project: ${folderName(current)}`}
        run={anchor => showMenu({ title: 'Project', anchor, options })}
      >
        <span>{folderName(current)}</span>
        <Icon name="down" />
      </Button>
    )
  )
}

/** Where something new can be used. What lies in the home folder holds for every project. */
export function scopesIn(workspace: string): Record<string, string> {
  const isProject = workspace !== userHome.value
  return { ...(isProject && { project: `This project (${folderName(workspace)})` }), user: 'Every project' }
}

/** The scope that a command takes for an entry, if it is one that the user can change. */
export function ownScope(scope: string): 'project' | 'user' | undefined {
  return scope === 'project' || scope === 'user' ? scope : undefined
}
