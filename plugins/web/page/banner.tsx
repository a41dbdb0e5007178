import type { ComponentChild } from 'preact'
import { connection } from './client.ts'

const TROUBLES = {
  offline: [
    'dscode cannot be reached: its service has stopped, or the connection is lost. If this lasts, run',
    'dscode web',
  ],
  hung: ['dscode’s service is not answering. If this lasts, run', 'dscode service restart && dscode web'],
  'signed-out': ['You are signed out. To sign in, run', 'dscode web'],
}

export function Banner(): ComponentChild {
  if (connection.value === 'online') return null
  const [trouble, remedy] = TROUBLES[connection.value]
  return (
    <p class="banner" role="alert">
      {trouble} <code>{remedy}</code>. This page may be out of date. Turns go on, but an idle session’s background
      commands end if you stay away.
    </p>
  )
}
