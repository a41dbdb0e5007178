import type { ComponentChild } from 'preact'
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks'
import { describeMessage } from '../../../../client/transcript.ts'
import { isCommandLine } from '../../../../lib/slash-line.ts'
import type { InboxMessage } from '../../../agent/api.ts'
import { call } from '../client.ts'
import { attempt, followsEnd, notify } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { Folded, scrollsByKey } from '../ui/overflow.tsx'
import { runCommand } from './commands.tsx'
import { useCompletion } from './completion.tsx'
import type { PageLink } from './page-link.ts'
import { Pickers } from './pickers.tsx'

export function Composer({ link }: { link: PageLink }): ComponentChild {
  const input = useRef<HTMLTextAreaElement>(null)
  const chooser = useRef<HTMLInputElement>(null)
  const completion = useCompletion(link, input)
  const draft = link.draft.text.value
  const files = link.draft.files.value
  const isWorking = link.snapshot.value?.working ?? false
  const isEmpty = draft.trim() === '' && files.length === 0

  useEffect(() => input.current?.focus({ preventScroll: true }), [])
  useLayoutEffect(() => fitToText(input.current), [draft])
  useEffect(() => {
    function stopOnEscape(event: KeyboardEvent): void {
      if (link.isBusy.value && isFreeEscape(event, input.current)) void attempt(() => link.stop())
    }
    addEventListener('keydown', stopOnEscape)
    return () => removeEventListener('keydown', stopOnEscape)
  }, [link])

  function send(mode: InboxMessage['mode']): Promise<void> {
    return link.draft.send(async ({ key, text, files }) => {
      const sent = await call('session.send', { id: link.id, key, mode, text: text.trim(), files })
      for (const problem of sent?.problems ?? []) link.note({ kind: 'notice', text: problem })
    })
  }

  function submit(mode: InboxMessage['mode']): void {
    const line = link.draft.text.value.replace(/^!/, '/run ')
    input.current?.focus()
    if (line.trim() === '') {
      if (files.length > 0) notify('Write a message to go with the attachments.')
      return
    }
    followsEnd.value = true
    void attempt(() =>
      isCommandLine(line) ? link.draft.runAsCommand(() => runCommand(link, line.trim())) : send(mode),
    )
  }

  function attach(chosen: FileList | null | undefined, event?: Event): void {
    if (!chosen?.length) return
    event?.preventDefault()
    void attempt(() => link.draft.attach([...chosen]))
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing) return
    if (completion.takesKey(event)) event.preventDefault()
    else if (event.key === 'Enter' && !event.shiftKey) {
      event.preventDefault()
      submit(event.altKey ? 'queue' : 'steer')
    }
  }

  return (
    <>
      <Waiting messages={link.snapshot.value?.inbox ?? []} />
      <section
        class="composer"
        aria-label="Composer"
        onDragOver={event => event.preventDefault()}
        onDrop={event => attach(event.dataTransfer?.files, event)}
      >
        {completion.list}
        {files.length > 0 && (
          <div class="attachments">
            {files.map(file => (
              <Button icon="close" label={`Remove ${file.name}`} run={() => link.draft.detach(file)}>
                {file.name}
              </Button>
            ))}
          </div>
        )}
        <textarea
          ref={input}
          rows={1}
          aria-label="Message"
          {...completion.attributes}
          placeholder={isWorking ? 'Steer the work, or queue a message' : 'Ask for a change, or an answer'}
          value={draft}
          onInput={event => link.draft.setText(event.currentTarget.value)}
          onKeyDown={onKeyDown}
          onPaste={event => attach(event.clipboardData?.files, event)}
        />
        <div class="controls">
          <div class="pickers">
            <Button kind="quiet" icon="attach" label="Attach files" run={() => chooser.current?.click()} />
            <Pickers link={link} />
          </div>
          {isWorking && !isEmpty && <Button run={() => submit('queue')}>Queue</Button>}
          {link.isBusy.value && <Button icon="stop" label="Stop" run={() => link.stop()} />}
          {!(link.isBusy.value && isEmpty) && (
            <Button
              kind="primary"
              icon="send"
              label={isWorking ? 'Steer' : 'Send'}
              disabled={isEmpty}
              run={() => submit('steer')}
            />
          )}
        </div>
        <input
          ref={chooser}
          type="file"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            attach(currentTarget.files)
            currentTarget.value = ''
          }}
        />
      </section>
    </>
  )
}

function Waiting({ messages }: { messages: InboxMessage[] }): ComponentChild {
  if (messages.length === 0) return null
  return (
    <div class="inbox" ref={scrollsByKey}>
      {messages.map(({ key, mode, content }) => (
        <div class="waiting" key={key}>
          <span class="badge">{mode === 'queue' ? 'Queued' : 'Steering'}</span>
          <Folded lines={1}>{describeMessage(content).text}</Folded>
        </div>
      ))}
    </div>
  )
}

/** An Esc that closes nothing, and does not come from another field where the user is writing. */
function isFreeEscape(
  { key, defaultPrevented, isComposing, repeat, target }: KeyboardEvent,
  composer: unknown,
): boolean {
  if (key !== 'Escape' || defaultPrevented || isComposing || repeat) return false
  const field = (target as Element).closest<HTMLInputElement>('textarea, input:not([type=radio], [type=checkbox])')
  return !document.querySelector('dialog[open]') && (field === composer || !field?.value)
}

function fitToText(input: HTMLElement | null): void {
  if (!input) return
  input.style.height = 'auto'
  input.style.height = `${input.scrollHeight}px`
}
