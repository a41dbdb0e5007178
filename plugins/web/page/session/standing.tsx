import type { ComponentChild } from 'preact'
import { call } from '../client.ts'
import { refreshProjects } from '../state.ts'
import { Button } from '../ui/button.tsx'
import type { PageLink } from './page-link.ts'

/** What holds for the session as a whole and is in no transcript, each with the way out of it. */
export function Standing({ link }: { link: PageLink }): ComponentChild {
  const { id } = link
  const { inbox = [], working } = link.snapshot.value ?? {}
  return (
    <>
      {link.session.value?.archived && (
        <section class="callout standing" aria-label="Archived">
          <span>This session is archived, so your list leaves it out.</span>
          <Button run={() => call('session.archive', { id, archived: false }).then(refreshProjects)}>Unarchive</Button>
        </section>
      )}
      {inbox.length > 0 && !working && (
        <section class="callout standing" aria-label="Unsent messages">
          <span>The model has not seen what waits below. It goes ahead of your next message.</span>
          <Button run={() => link.stop()}>Take back</Button>
          <Button run={() => call('session.sendWaiting', { id })}>Send now</Button>
        </section>
      )}
    </>
  )
}
