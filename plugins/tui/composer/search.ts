import type { App } from '../app-api.ts'
import { dim } from '../terminal/style.ts'
import { clean, flat, wrap } from '../terminal/text.ts'

const REACH = { sessions: 50, promptsEach: 200 }
const PREVIEW_ROWS = 3
const MOST_SEARCHED = 2000

/** Puts the message that the user picks in the composer. Up brings back the draft that was there. */
export async function searchMessages(app: App): Promise<void> {
  const { screen } = app
  const { composer } = screen
  const messages = new Set([...composer.remembered.toReversed(), ...(await app.earlierPrompts(REACH))])
  if (messages.size === 0) return screen.hint('There is no earlier message')
  const picked = await screen.dock.choose({
    title: 'Search your earlier messages',
    searchable: true,
    options: [...messages].map(text => ({ label: flat(text.slice(0, MOST_SEARCHED)), value: text })),
    preview(text, width) {
      const rows = wrap(clean(text.slice(0, MOST_SEARCHED)), { width, lead: '  ', style: dim })
      // The panel keeps its height as the selection moves.
      return Array.from({ length: PREVIEW_ROWS }, (_, row) => rows[row] ?? '')
    },
  })
  if (picked === undefined) return
  if (!composer.isEmpty) composer.remember(composer.draft)
  composer.draft = picked
}
