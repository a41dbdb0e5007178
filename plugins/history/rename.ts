import { usageError } from '../../lib/errors.ts'
import { plainText } from '../../lib/terminal-text.ts'
import { type Dependencies, set } from './tables.ts'

const MAX_LENGTH = 200

export function rename({ store, sessions }: Dependencies, options: { id: string; title: string }): void {
  const title = plainText(options.title).replace(/\s+/g, ' ').trim()
  const { length } = [...title]
  if (length === 0 || length > MAX_LENGTH) {
    throw usageError(`A title takes 1 to ${MAX_LENGTH} characters, not ${length}.`)
  }
  set(store, sessions.find(options.id).id, 'title', title)
}
