import { effect } from '@preact/signals'
import type { SessionSummary } from '../../history/api.ts'
import { go, notify, projects, remembered } from './state.ts'

export const notifications = remembered<'on' | 'off'>('notifications', 'on')

export function areNotificationsOn(): boolean {
  return notifications.value === 'on' && globalThis.Notification?.permission === 'granted'
}

/** A browser asks for its permission only in answer to a click. */
export async function toggleNotifications(): Promise<void> {
  const wereOn = areNotificationsOn()
  notifications.value = 'off'
  if (wereOn) return notify('Notifications are off.')
  if ((await globalThis.Notification?.requestPermission()) !== 'granted') {
    throw new Error("The browser does not allow notifications from this page. Allow them in the site's settings.")
  }
  notifications.value = 'on'
  notify('You will be told when a turn ends or a question waits while you are elsewhere.')
}

/** A hidden tab gives up its session's stream, so this goes by the list of sessions, and covers them all. */
export function watchSessions(): void {
  const states = new Map<string, SessionSummary['state']>()
  effect(() => {
    for (const { id, state, title } of projects.value?.flatMap(({ sessions }) => sessions) ?? []) {
      const news = newsOf(states.get(id), state)
      states.set(id, state)
      if (!news || document.hasFocus() || !areNotificationsOn()) continue
      // With one tag, several tabs show it once.
      new Notification(news, { body: title || 'New session', tag: `${id} ${news}` }).onclick = () => {
        focus()
        go(`sessions/${id}`)
      }
    }
  })
}

function newsOf(before: SessionSummary['state'] | undefined, now: SessionSummary['state']): string | undefined {
  if (before === undefined || before === now || now === 'working') return undefined
  if (now === 'waiting') return 'dscode is waiting for you'
  return before === 'working' || before === 'waiting' ? 'dscode has finished' : undefined
}
