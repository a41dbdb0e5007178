// Whatever does not fit can still be read, also without a mouse.
import { useSignal } from '@preact/signals'
import type { ComponentChild, ComponentChildren } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'

function watchOverflow(element: HTMLElement, report: (overflows: boolean) => void): () => void {
  const observer = new ResizeObserver(() =>
    report(element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1),
  )
  for (const each of [element, ...element.children]) observer.observe(each)
  return () => observer.disconnect()
}

/** A `ref` for a box that may scroll. While it does, it is a stop for Tab, which not every browser makes it. */
export function scrollsByKey(element: HTMLElement | null): (() => void) | undefined {
  if (!element) return undefined
  return watchOverflow(element, overflows =>
    overflows ? element.setAttribute('tabindex', '0') : element.removeAttribute('tabindex'),
  )
}

/** The first lines of a text, with a button for the rest if there is more. */
export function Folded({ lines = 2, children }: { lines?: number; children: ComponentChildren }): ComponentChild {
  const text = useRef<HTMLDivElement>(null)
  const isCut = useSignal(false)
  const isOpen = useSignal(false)
  useLayoutEffect(
    () => (text.current ? watchOverflow(text.current, cut => (isCut.value = cut)) : undefined),
    [children],
  )
  return (
    <div class="folded">
      <div ref={text} class={isOpen.value ? 'plain' : 'clamped'} style={{ '--lines': lines }}>
        {children}
      </div>
      {(isCut.value || isOpen.value) && (
        <button type="button" aria-expanded={isOpen.value} onClick={() => (isOpen.value = !isOpen.value)}>
          {isOpen.value ? 'Less' : 'More'}
        </button>
      )}
    </div>
  )
}
