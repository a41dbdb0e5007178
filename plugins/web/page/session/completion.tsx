import { useSignal } from '@preact/signals'
import type { ComponentChild, RefObject } from 'preact'
import { useEffect, useLayoutEffect } from 'preact/hooks'
import { COMMAND, FILE, MENTION, wordForFile } from '../../../../client/completable.ts'
import { call } from '../client.ts'
import { scrollsByKey } from '../ui/overflow.tsx'
import type { PageLink } from './page-link.ts'

type Input = RefObject<HTMLTextAreaElement | null>

interface Word {
  word: string
  description?: string
}

interface Completion {
  list: ComponentChild
  /** For the field. */
  attributes: { 'aria-autocomplete': 'list'; 'aria-controls'?: string; 'aria-activedescendant'?: string }
  /** True if the key was for the list. */
  takesKey(event: KeyboardEvent): boolean
}

/** Suggests slash commands, `$` mentions and `@` paths for the word before the caret. */
export function useCompletion(link: PageLink, input: Input): Completion {
  const picked = useSignal({ before: '', index: 0 })
  const dismissed = useSignal<string>()
  const draft = link.draft.text.value
  const before = draft.slice(0, useCaret(input))
  const typed = dismissed.value === before ? '' : wordAtEnd(before)
  const { found, isCurrent } = useWords(link, typed)

  // A sign by itself may be only a sign, as in "5 $", so Enter takes nothing that the user has not picked.
  const isMeant = isCurrent && typed !== '$' && typed !== '@'
  const whole = found.findIndex(({ word }) => word === typed)
  const index = picked.value.before === before ? picked.value.index : isMeant ? Math.max(whole, 0) : -1
  const activeId = found[index] && `suggestion-${index}`
  useEffect(() => void document.getElementById(activeId ?? 'none')?.scrollIntoView({ block: 'nearest' }), [activeId])

  function accept({ word }: Word): void {
    const field = input.current
    if (!field) return
    const end = before.length + (draft[before.length] === ' ' ? 1 : 0)
    field.setRangeText(`${word} `, before.length - typed.length, end, 'end')
    field.dispatchEvent(new Event('input'))
  }

  function takesKey({ key, shiftKey }: KeyboardEvent): boolean {
    const [first] = found
    const active = found[index]
    const next = { ArrowDown: index + 1, ArrowUp: Math.max(index, 0) + found.length - 1 }[key]
    if (!first || shiftKey) return false
    if (next !== undefined) picked.value = { before, index: next % found.length }
    else if (key === 'Escape') dismissed.value = before
    else if (key === 'Tab') accept(active ?? first)
    else if (key === 'Enter' && active && active.word !== typed) accept(active)
    else return false
    return true
  }

  const list = found.length > 0 && (
    <div class="suggestions" id="suggestions" role="listbox" aria-label="Suggestions" ref={scrollsByKey}>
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
  const controls = list ? 'suggestions' : undefined
  return {
    list,
    takesKey,
    attributes: { 'aria-autocomplete': 'list', 'aria-controls': controls, 'aria-activedescendant': activeId },
  }
}

function wordAtEnd(text: string): string {
  if (text.startsWith('!')) return ''
  const line = text.slice(text.lastIndexOf('\n') + 1)
  return (COMMAND.exec(text) ?? FILE.exec(line) ?? MENTION.exec(line))?.[0] ?? ''
}

function useCaret(input: Input): number {
  const caret = useSignal(0)
  useLayoutEffect(() => {
    const field = input.current
    const listening = new AbortController()
    for (const type of ['input', 'keyup', 'click']) {
      field?.addEventListener(type, () => (caret.value = field.selectionEnd), { signal: listening.signal })
    }
    return () => listening.abort()
  }, [])
  return caret.value
}

/** Paths are searched anew for each letter. Until they come, the last ones stay in view, and are not current. */
function useWords(link: PageLink, typed: string): { found: Word[]; isCurrent: boolean } {
  const workspace = link.session.value?.workspace
  const isPath = workspace !== undefined && typed.startsWith('@')
  const known = useAnswer(typed.charAt(0), () => wordsOf(link))
  const paths = useAnswer(isPath ? typed : '', () => pathsFor(workspace ?? '', typed))
  const named = typed ? known.words.filter(({ word }) => word.startsWith(typed)) : []
  if (!isPath) return { found: named, isCurrent: true }
  // An MCP server's resources begin with @ too, and have a colon.
  const found = typed.includes(':') ? [...named, ...paths.words] : [...paths.words, ...named]
  return { found, isCurrent: paths.asked === typed }
}

/** Loads whenever `asked` changes, unless it is empty. */
function useAnswer(asked: string, load: () => Promise<Word[]>): { asked: string; words: Word[] } {
  const answer = useSignal({ asked: '', words: [] as Word[] })
  useEffect(() => {
    if (!asked) return
    const asking = new AbortController()
    // Sending the line will say what is wrong.
    const loading = load().catch(() => [])
    void loading.then(words => {
      if (!asking.signal.aborted) answer.value = { asked, words }
    })
    return () => asking.abort()
  }, [asked])
  return answer.value
}

async function pathsFor(workspace: string, typed: string): Promise<Word[]> {
  const paths = await call('project.files', { workspace, query: typed.replace(/^@"?/, '') })
  return paths.map(path => ({ word: wordForFile(path) }))
}

async function wordsOf({ id }: PageLink): Promise<Word[]> {
  const { commands, mentions } = await call('session.words', { id })
  return [...commands.map(({ name, description }) => ({ word: `/${name}`, description })), ...mentions]
}
