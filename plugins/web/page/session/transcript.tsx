import { useSignalEffect } from '@preact/signals'
import type { ComponentChild } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import type { Item } from '../../../../client/transcript.ts'
import { folderName, outputLines } from '../format.ts'
import { followsEnd } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { Spinner } from '../ui/icon.tsx'
import { runCommand } from './commands.tsx'
import { ItemView } from './item.tsx'
import type { PageLink } from './page-link.ts'

const NEAR_END_PX = 40
const NEAR_START_PX = 400

export function TranscriptView({ link }: { link: PageLink }): ComponentChild {
  const { version, session, snapshot } = link
  const { transcript, hasEarlier } = link.conversation
  const scroller = useRef<HTMLDivElement>(null)
  const lastTop = useRef(0)

  function toEnd(): void {
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight })
  }

  function onScroll(event: { currentTarget: HTMLElement }): void {
    const { scrollTop, scrollHeight, clientHeight } = event.currentTarget
    // Growing content also moves the end away, so only a move upwards lets go of it.
    if (scrollHeight - scrollTop - clientHeight < NEAR_END_PX) followsEnd.value = true
    else if (scrollTop < lastTop.current) followsEnd.value = false
    lastTop.current = scrollTop
    if (scrollTop < NEAR_START_PX) void link.loadEarlier()
  }

  useLayoutEffect(() => {
    followsEnd.value = true
    const observer = new ResizeObserver(() => followsEnd.peek() && toEnd())
    for (const element of [scroller.current, scroller.current?.firstElementChild]) {
      if (element) observer.observe(element)
    }
    return () => observer.disconnect()
  }, [])

  useSignalEffect(() => void (followsEnd.value && toEnd()))

  // Messages that arrive above must not move those in view.
  const view = scroller.current
  const fromEnd = view ? view.scrollHeight - view.scrollTop : 0
  useLayoutEffect(() => view?.scrollTo({ top: view.scrollHeight - fromEnd }), [transcript.items[0]?.seq])

  const last = transcript.items.at(-1)
  const isWorking = snapshot.value?.working ?? false
  return (
    <div class="transcript-frame">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section class="transcript" aria-label="Transcript" tabIndex={0} ref={scroller} onScroll={onScroll}>
        <div class="items" data-version={version.value}>
          {hasEarlier && <Button run={() => link.loadEarlier()}>Show earlier messages</Button>}
          {session.value && !last && !hasEarlier && !isWorking && <Welcome workspace={session.value.workspace} />}
          {withKeys([...transcript.items, ...transcript.streaming()]).map(([key, item]) => (
            <ItemView key={key} item={item} sessionId={link.id} />
          ))}
          {last?.kind === 'ending' && !link.isBusy.value && (
            <Button run={() => runCommand(link, '/retry', { isQuiet: true })}>Retry</Button>
          )}
          <Activity link={link} />
        </div>
      </section>
      {!followsEnd.value && <Button icon="down" label="Go to the end" run={() => (followsEnd.value = true)} />}
    </div>
  )
}

/** Items that come of one event, or that are this page's own, share a sequence number. */
function withKeys(items: Item[]): [string, Item][] {
  let rank = 0
  return items.map((item, index) => {
    rank = items[index - 1]?.seq === item.seq ? rank + 1 : 0
    return [`${item.seq}.${rank}`, item]
  })
}

function Welcome({ workspace }: { workspace: string }): ComponentChild {
  return (
    <div class="empty">
      <img src="/icon.svg" alt="" />
      <h2>What shall we do in {folderName(workspace)}?</h2>
      <p>
        Type <kbd>/</kbd> for commands, <kbd>$</kbd> for skills, <kbd>@</kbd> for files, or <kbd>!</kbd> to run a
        command of your own.
      </p>
    </div>
  )
}

function Activity({ link }: { link: PageLink }): ComponentChild {
  const { command } = link.conversation
  const { approvals, facts } = link.snapshot.value ?? {}
  const isShown = link.isBusy.value && !approvals?.length && !facts?.questions
  return (
    <div role="status" class="activity" data-version={link.version.value}>
      {isShown && (
        <p>
          <Spinner /> {command?.label ?? 'Working…'}
        </p>
      )}
      {command?.output && <pre class="output">{outputLines(command.output).join('\n')}</pre>}
    </div>
  )
}
