import { commentsOn, discard, hasText } from './changes/comments.ts'
import { call } from './client.ts'
import { plural } from './format.ts'
import { go, refreshProjects, route } from './state.ts'
import { dropDrafts, sessionsWithDrafts } from './stored-drafts.ts'
import { confirm } from './ui/dialog.tsx'

/** Says all that would be lost, and asks. */
export async function deleteSession(id: string, title: string): Promise<void> {
  const { family, endsJobs } = await call('session.planDelete', { id })
  const comments = family.flatMap(commentsOn).filter(hasText)
  const body = [
    `“${title || 'New session'}” and its sub-agents' sessions will be gone for good. Your files stay as they are.`,
    sessionsWithDrafts().some(other => family.includes(other)) && 'Your unsent draft goes with it.',
    comments.length > 0 && `You lose ${plural(comments.length, 'unsent comment')} on its changes.`,
    endsJobs && 'Its background commands will be ended.',
  ].map(text => text && <p>{text}</p>)
  if (!(await confirm({ title: 'Delete the session?', body, yes: 'Delete', isDanger: true }))) return

  // While this page shows the session, it would keep joining its Host.
  const shown = route.value
  const mustLeave = family.includes(shown[1] ?? '')
  if (mustLeave) await arriveAt('')
  try {
    await call('session.delete', { id })
  } catch (error) {
    if (mustLeave && !route.value[0]) await arriveAt(shown.join('/'))
    throw error
  }
  for (const member of family) {
    dropDrafts(member)
    commentsOn(member).forEach(discard)
  }
  await refreshProjects()
}

/** A change of page clears the toast, so a refusal must come after it. */
function arriveAt(path: string): Promise<unknown> {
  go(path)
  return new Promise(resolve => addEventListener('hashchange', resolve, { once: true }))
}
