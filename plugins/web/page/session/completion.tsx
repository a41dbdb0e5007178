import { useSignal } from '@preact/signals'
import type { ComponentChild } from 'preact'
import { useEffect } from 'preact/hooks'
import { call } from '../client.ts'
import type { PageLink } from './page-link.ts'

const LAST_WORD = /^\/[^\s/]*$|(?<=^|\s)(?:\$[\w:-]*|@\S*)$/

interface Word {
  word: string
  usage?: string
  description: string
}

interface Completion {
  list: ComponentChild
  /** The id of the suggestion that is picked, while there is one. */
  activeId: string | undefined
  /** True if the key was for the list. */
  takesKey(event: KeyboardEvent): boolean
}

/** Suggests slash commands and `$` and `@` mentions for the word at the end of the draft. */
export function useCompletion(link: PageLink): Completion {
  const words = useSignal<Word[]>([])
  const picked = useSignal({ draft: '', index: 0 })
  const dismissed = useSignal<string>()
  const draft = link.draft.value
  const typed = dismissed.value === draft ? undefined : LAST_WORD.exec(draft)?.[0]

  useEffect(() => {
    if (!typed) return
    call('session.words', { id: link.id }).then(
      ({ commands, mentions }) =>
        (words.value = [...commands.map(each => ({ ...each, word: `/${each.name}` })), ...mentions]),
      // Sending the line will say what is wrong.
      () => {},
    )
  }, [typed?.[0]])

  const found = typed ? words.value.filter(({ word }) => word.startsWith(typed)) : []
  const index = picked.value.draft === draft ? picked.value.index : 0
  const activeId = found[index] && `suggestion-${index}`
  useEffect(() => void document.getElementById(activeId ?? 'none')?.scrollIntoView({ block: 'nearest' }), [activeId])
  const accept = ({ word }: Word): void => link.setDraft(draft.replace(LAST_WORD, () => `${word} `))

  function takesKey({ key, shiftKey }: KeyboardEvent): boolean {
    const active = found[index]
    const step = { ArrowDown: 1, ArrowUp: found.length - 1 }[key]
    if (!active || shiftKey) return false
    if (step !== undefined) picked.value = { draft, index: (index + step) % found.length }
    else if (key === 'Escape') dismissed.value = draft
    else if (key === 'Tab' || (key === 'Enter' && active.word !== typed)) accept(active)
    else return false
    return true
  }

  const list = found.length > 0 && (
    <div class="suggestions" role="listbox" aria-label="Suggestions">
      {found.map((each, at) => (
        <button
          type="button"
          role="option"
          id={`suggestion-${at}`}
          tabIndex={-1}
          aria-selected={at === index}
          onMouseDown={event => event.preventDefault()}
          onClick={() => accept(each)}
        >
          <code>{each.word}</code>
          <small>{each.description}</small>
        </button>
      ))}
    </div>
  )
  return { list, activeId, takesKey }
}
