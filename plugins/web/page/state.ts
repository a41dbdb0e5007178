import { effect, type Signal, signal } from '@preact/signals'
import { messageOf } from '../../../lib/errors.ts'
import { call, connection, Outage, type Output } from './client.ts'
import { sessionsWithDrafts } from './stored-drafts.ts'

export type Project = Output<'project.list'>['projects'][number]

export const SESSIONS_A_PAGE = 12
const TOAST_MS = 6000

/** A choice that this browser remembers. */
export function remembered<Value extends string>(name: string, initial: Value): Signal<Value> {
  const value = signal((localStorage.getItem(name) as Value | null) ?? initial)
  effect(() => localStorage.setItem(name, value.value))
  return value
}

export const theme = remembered<'system' | 'light' | 'dark'>('theme', 'system')
export const detail = remembered<'summary' | 'normal' | 'verbose'>('detail', 'normal')
/** The project that was last in view. */
export const lastWorkspace = remembered<string>('workspace', '')
/** Where `dscode web` was last run. */
export const startFolder = remembered<string>('folder', '')
/** The transcript keeps its end in view. Setting it scrolls there. */
export const followsEnd = signal(true)

/** In a window this narrow, as in frame.css, the sidebar is a drawer over the page. */
export const narrowWindow = matchMedia('(max-width: 820px)')
export const isDrawerOpen = signal(false)
narrowWindow.addEventListener('change', () => (isDrawerOpen.value = false))

const readRoute = (): string[] => (location.hash.startsWith('#/') ? location.hash.slice(2).split('/') : [])
export const route = signal(readRoute())
addEventListener('hashchange', () => {
  route.value = readRoute()
  isDrawerOpen.value = false
  toast.value = undefined
})

export function go(path: string): void {
  location.hash = `/${path}`
}

export const toast = signal<{ text: string; isProblem: boolean }>()

/** A problem stays until it is dismissed. */
export function notify(text: string, isProblem = false): void {
  const shown = { text, isProblem }
  toast.value = shown
  if (isProblem) return
  setTimeout(() => {
    if (toast.value === shown) toast.value = undefined
  }, TOAST_MS)
}

/** Does what the user asked for, and tells them if it fails. */
export async function attempt(work: () => unknown): Promise<void> {
  try {
    toast.value = undefined
    await work()
  } catch (error) {
    notify(messageOf(error), true)
    if (error instanceof Outage) outageToast = toast.value
  }
}

let outageToast: typeof toast.value
effect(() => {
  if (connection.value !== 'online' || !outageToast || toast.peek() !== outageToast) return
  // An outage may be too short to be read, and the user must still learn that it cost them an action.
  notify('The service is back. Check whether what you last did has happened.')
})

export const filter = signal({ search: '', archived: false, limit: SESSIONS_A_PAGE })
export const projects = signal<Project[]>()
export const userHome = signal('')

export async function refreshProjects(): Promise<void> {
  const asked = filter.value
  // A lost connection shows in the banner.
  const list = await call('project.list', { ...asked, drafts: sessionsWithDrafts(), folder: startFolder.peek() }).catch(
    () => undefined,
  )
  if (!list || asked !== filter.peek()) return
  if (!list.hasFolder) startFolder.value = ''
  userHome.value = list.userHome
  projects.value = list.projects
}

/** The folder where `dscode web` was run need not be a project yet. It holds until the user turns to another. */
export function folderForNewSession(): string | undefined {
  return startFolder.value && startFolder.value === lastWorkspace.value
    ? startFolder.value
    : currentProject()?.workspace
}

/** The project that a settings page is for. */
export function currentProject(): Project | undefined {
  const usable = projects.value?.filter(({ exists }) => exists)
  return usable?.find(({ workspace }) => workspace === lastWorkspace.value) ?? usable?.[0]
}
