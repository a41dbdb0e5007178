import { effect } from '@preact/signals'
import { render } from 'preact'
import { App } from './app.tsx'
import { finishSignIn, reportTabClosed, watchService } from './client.ts'
import { watchSessions } from './notifications.ts'
import { lastWorkspace, refreshProjects, startFolder, theme } from './state.ts'

const LIST_POLL_MS = 2500

const folder = finishSignIn()
if (folder) startFolder.value = lastWorkspace.value = folder

effect(() => {
  document.documentElement.dataset.theme = theme.value
})
// It reads the filter, so it runs again whenever that changes.
effect(() => void refreshProjects())
watchSessions()
void watchService()
setInterval(refreshProjects, LIST_POLL_MS)
addEventListener('pagehide', reportTabClosed)

render(<App />, document.body)
