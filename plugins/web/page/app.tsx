import type { ComponentChild } from 'preact'
import { useEffect } from 'preact/hooks'
import { Banner } from './banner.tsx'
import { Home } from './home.tsx'
import { SessionPage } from './session/page.tsx'
import { AutomationPage, Automations } from './settings/automations.tsx'
import { Connections } from './settings/connections.tsx'
import { McpServers } from './settings/mcp.tsx'
import { Plugins } from './settings/plugins.tsx'
import { Skills } from './settings/skills.tsx'
import { focusSearch, Sidebar } from './sidebar.tsx'
import { isSidebarOpen, route, toast } from './state.ts'
import { Button } from './ui/button.tsx'
import { Dialogs } from './ui/dialog.tsx'

export function App(): ComponentChild {
  useEffect(() => {
    addEventListener('keydown', onShortcut)
    return () => removeEventListener('keydown', onShortcut)
  }, [])
  return (
    <div class={`app ${isSidebarOpen.value ? 'with-sidebar' : ''}`}>
      <button type="button" class="button skip" onClick={focusMain}>
        Skip the sidebar
      </button>
      <Sidebar />
      <button type="button" class="scrim" aria-label="Hide the sidebar" onClick={() => (isSidebarOpen.value = false)} />
      <main>
        <Banner />
        <Page />
        <Toast />
      </main>
      <Dialogs />
    </div>
  )
}

function onShortcut(event: KeyboardEvent): void {
  if (event.key === 'Escape') isSidebarOpen.value = false
  if (event.key !== 'k' || !(event.ctrlKey || event.metaKey)) return
  event.preventDefault()
  focusSearch()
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
          <span>{shown.text}</span>
          <Button kind="quiet" icon="close" label="Dismiss" run={() => (toast.value = undefined)} />
        </div>
      )}
    </div>
  )
}
