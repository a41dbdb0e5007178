import { signal } from '@preact/signals'
import type { ComponentChild, ComponentChildren } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { scrollsByKey } from './overflow.tsx'

type Finish<Value> = (value?: Value) => void

interface Shown {
  key: number
  content: ComponentChild
  staysBelow: boolean
  dismiss(): void
}

/** The one on top is last. */
const shown = signal<Shown[]>([])
let lastKey = 0

/**
 * Undefined if it was dismissed. A dialog gives way to the next, unless it `staysBelow`, as one that holds typed text
 * must.
 */
export function showDialog<Value>(
  draw: (finish: Finish<Value>) => ComponentChild,
  { staysBelow = false } = {},
): Promise<Value | undefined> {
  dismissAbove(0)
  return new Promise(resolve => {
    const key = ++lastKey
    function finish(value?: Value): void {
      if (!shown.value.some(dialog => dialog.key === key)) return
      dismissAbove(key)
      // Closing it, and not just removing it, gives the focus back.
      document.querySelector<HTMLDialogElement>(`[data-dialog="${key}"] > dialog`)?.close()
      shown.value = shown.value.filter(dialog => dialog.key !== key)
      resolve(value)
    }
    shown.value = [...shown.value, { key, content: draw(finish), staysBelow, dismiss: finish }]
  })
}

function dismissAbove(key: number): void {
  for (const dialog of shown.value) if (dialog.key > key && !dialog.staysBelow) dialog.dismiss()
}

export function Dialogs(): ComponentChild {
  return shown.value.map(({ key, content }) => (
    <div key={key} data-dialog={key}>
      {content}
    </div>
  ))
}

interface Props {
  title: string
  /** It opens as a menu beside this element. */
  anchor?: HTMLElement
  isWide?: boolean
  dismiss(): void
  /** Takes the place of closing on Esc. */
  onEscape?(): void
  children: ComponentChildren
}

export function Dialog({ title, anchor, isWide, dismiss, onEscape, children }: Props): ComponentChild {
  const element = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => {
    const dialog = element.current
    dialog?.showModal()
    const place = (): void => void (dialog && anchor && placeBeside(dialog, anchor.getBoundingClientRect()))
    place()
    dialog?.querySelector<HTMLElement>('[data-first]')?.focus()
    // The page behind a menu takes no input, so a narrower window must not leave the menu out of sight.
    addEventListener('resize', place)
    return () => removeEventListener('resize', place)
  }, [anchor])
  function intercept(event: Event): void {
    if (!onEscape) return
    event.preventDefault()
    onEscape()
  }
  return (
    <dialog
      ref={element}
      class={anchor ? 'menu' : `modal ${isWide ? 'wide' : ''}`}
      aria-label={title}
      onCancel={intercept}
      // A browser lets a page refuse only the first of several `cancel` events.
      onKeyDown={event => event.key === 'Escape' && !event.isComposing && intercept(event)}
      onClose={() => dismiss()}
      onClick={event => anchor && event.target === element.current && dismiss()}
    >
      {!anchor && <h2>{title}</h2>}
      {children}
    </dialog>
  )
}

function placeBeside({ style, offsetWidth }: HTMLElement, anchor: DOMRect): void {
  const margin = 8
  const isAbove = anchor.top > innerHeight / 2
  style.left = `${Math.max(margin, Math.min(anchor.left, innerWidth - offsetWidth - margin))}px`
  style.top = isAbove ? '' : `${anchor.bottom + 4}px`
  style.bottom = isAbove ? `${innerHeight - anchor.top + 4}px` : ''
  style.maxHeight = `${Math.min(480, (isAbove ? anchor.top : innerHeight - anchor.bottom) - 2 * margin)}px`
}

interface Confirmation {
  title: string
  body: ComponentChildren
  yes?: string
  /** A second answer, beside Cancel. */
  no?: string
  isDanger?: boolean
  isWide?: boolean
}

/** True for `yes`, and false for `no`. The focus starts on the answer that changes nothing. */
export function confirm({ title, body, yes, no, isDanger, isWide }: Confirmation): Promise<boolean | undefined> {
  return showDialog<boolean>(finish => (
    <Dialog title={title} isWide={isWide} dismiss={finish}>
      <div class="dialog-body" ref={scrollsByKey}>
        {body}
      </div>
      <footer>
        <button type="button" class="button" data-first onClick={() => finish()}>
          {yes ? 'Cancel' : 'Close'}
        </button>
        {no && (
          <button type="button" class="button" onClick={() => finish(false)}>
            {no}
          </button>
        )}
        {yes && (
          <button type="button" class={`button ${isDanger ? 'danger' : 'primary'}`} onClick={() => finish(true)}>
            {yes}
          </button>
        )}
      </footer>
    </Dialog>
  ))
}
