import type { ComponentChild, ComponentChildren } from 'preact'
import { useEffect } from 'preact/hooks'
import { isDrawerOpen, projects } from '../state.ts'
import { Button } from './button.tsx'

interface Props {
  title: string
  subtitle?: ComponentChildren
  children?: ComponentChildren
}

export function TopBar({ title, subtitle, children }: Props): ComponentChild {
  const waiting = projects.value?.flatMap(({ sessions }) => sessions).filter(({ state }) => state === 'waiting').length
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ''}${title} · dscode`
  }, [title, waiting])
  return (
    <header class="top-bar">
      <span class="narrow-only">
        <Button kind="quiet" icon="menu" label="Show the sidebar" run={() => (isDrawerOpen.value = true)} />
      </span>
      <div class="heading">
        <h1 title={title}>{title}</h1>
        {subtitle && <small>{subtitle}</small>}
      </div>
      {children}
    </header>
  )
}
