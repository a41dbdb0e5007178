import type { ComponentChild } from 'preact'
import { useEffect, useLayoutEffect } from 'preact/hooks'
import { Banner } from './banner.tsx'
import { Home } from './home.tsx'
import { SessionPage } from './session/page.tsx'
import { AutomationPage, Automations } from './settings/automations.tsx'
import { Connections } from './settings/connections.tsx'
import { McpServers } from './settings/mcp.tsx'
import { Plugins } from './settings/plugins.tsx'
import { Skills } from './settings/skills.tsx'
import { focusSearch, Sidebar } from './sidebar.tsx'
import { isDrawerOpen, route, toast } from './state.ts'
import { Button } from './ui/button.tsx'
import { Dialogs } from './ui/dialog.tsx'
import { scrollsByKey } from './ui/overflow.tsx'

export function App(): ComponentChild {
  const isOpen = isDrawerOpen.value
  useEffect(() => {
    // Ahead of the others, so that an Esc which closes the drawer does nothing else.
    addEventListener('keydown', onShortcut, true)
    return () => removeEventListener('keydown', onShortcut, true)
  }, [])
  useLayoutEffect(() => {
    if (!isOpen) return
    focusSearch()
    return () => queueMicrotask(() => document.querySelector<HTMLElement>('.narrow-only button')?.focus())
  }, [isOpen])
  return (
    <div class={`app ${isOpen ? 'with-drawer' : ''}`}>
      <button type="button" class="button skip" onClick={focusMain}>
        Skip the sidebar
      </button>
      <Banner />
      <div class="frame">
        <Sidebar />
        <button
          type="button"
          class="scrim"
          aria-label="Hide the sidebar"
          onClick={() => (isDrawerOpen.value = false)}
        />
        <main inert={isOpen}>
          <Page />
        </main>
        <Toast />
      </div>
      <Dialogs />
    </div>
  )
}

function onShortcut(event: KeyboardEvent): void {
  if (document.querySelector('dialog[open]')) return
  if (event.key === 'Escape' && isDrawerOpen.value) isDrawerOpen.value = false
  else if (event.key === 'k' && (event.ctrlKey || event.metaKey)) focusSearch()
  else return
  event.preventDefault()
}

function focusMain(): void {
  document.querySelector<HTMLElement>('main .top-bar > button, main .page button')?.focus()
}

function Page(): ComponentChild {
  const [name, id] = route.value
  if (name === 'sessions' && id) return <SessionPage key={id} id={id} />
  if (name === 'automations') return id ? <AutomationPage key={id} id={id} /> : <Automations />
  if (name === 'connections') return <Connections />
  if (name === 'skills') return <Skills />
  if (name === 'plugins') return <Plugins />
  return name === 'mcp' ? <McpServers /> : <Home />
}

function Toast(): ComponentChild {
  const shown = toast.value
  return (
    <div role="status">
      {shown && (
        <div class={`toast ${shown.isProblem ? 'problem' : ''}`}>
          <span ref={scrollsByKey}>{shown.text}</span>
          <Button kind="quiet" icon="close" label="Dismiss" run={() => (toast.value = undefined)} />
        </div>
      )}
    </div>
  )
}
