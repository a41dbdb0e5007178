import { useSignal } from '@preact/signals'
import type { ComponentChild, ComponentChildren } from 'preact'
import { attempt } from '../state.ts'
import { Dialog, showDialog } from './dialog.tsx'
import { Icon } from './icon.tsx'
import { scrollsByKey } from './overflow.tsx'

/** A longer list gets a filter. */
const SHORT_LIST = 9

export interface Option {
  label: string
  description?: string
  current?: boolean
  isDanger?: boolean
  run(): unknown
}

interface Menu {
  title: string
  anchor?: HTMLElement
  body?: ComponentChildren
  isWide?: boolean
  options: Option[]
}

/** Runs the option that the user picks, if any. */
export function showMenu(menu: Menu): void {
  void showDialog<Option>(finish => <Options {...menu} finish={finish} />).then(option => option && attempt(option.run))
}

function Options({ body, options, finish, ...dialog }: Menu & { finish(option?: Option): void }): ComponentChild {
  const search = useSignal('')
  const found = options.filter(({ label }) => label.toLowerCase().includes(search.value.trim().toLowerCase()))
  const hasFilter = options.length > SHORT_LIST
  const first = hasFilter ? undefined : (options.find(({ current }) => current) ?? options[0])
  return (
    <Dialog {...dialog} dismiss={finish}>
      {body && (
        <div class="dialog-body" ref={scrollsByKey}>
          {body}
        </div>
      )}
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the controls in it */}
      <div class="options" onKeyDown={moveFocus}>
        {hasFilter && (
          <input
            aria-label="Filter"
            placeholder="Filter"
            data-first
            onInput={event => (search.value = event.currentTarget.value)}
            onKeyDown={event => {
              if (event.key !== 'Enter' || !found[0]) return
              event.preventDefault()
              finish(found[0])
            }}
          />
        )}
        {found.length === 0 && <p class="muted">Nothing matches.</p>}
        <div role="menu" aria-label={dialog.title} hidden={found.length === 0}>
          {found.map(option => (
            <button
              type="button"
              role="menuitem"
              class={`option ${option.isDanger ? 'bad' : ''}`}
              aria-current={option.current}
              data-first={option === first || undefined}
              onClick={() => finish(option)}
            >
              <span>
                {option.label}
                {option.description && <small>{option.description}</small>}
              </span>
              {option.current && <Icon name="check" />}
            </button>
          ))}
        </div>
      </div>
      {!dialog.anchor && (
        <button type="button" class="button quiet square corner" aria-label="Close" onClick={() => finish()}>
          <Icon name="close" />
        </button>
      )}
    </Dialog>
  )
}

function moveFocus(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
  if (!step) return
  event.preventDefault()
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>('input, button')]
  stops.at((stops.indexOf(event.target as HTMLElement) + step) % stops.length)?.focus()
}
