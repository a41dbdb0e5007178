import { useSignal } from '@preact/signals'
import type { ComponentChild } from 'preact'
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks'
import { describeMessage } from '../../../../client/transcript.ts'
import { isCommandLine } from '../../../../lib/slash-line.ts'
import type { InboxMessage } from '../../../agent/api.ts'
import { call } from '../client.ts'
import { attempt } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { runCommand } from './commands.tsx'
import { useCompletion } from './completion.tsx'
import type { PageLink } from './page-link.ts'
import { Pickers } from './pickers.tsx'

/** The limit for an image. Text has a lower one, which the server checks. */
const MAX_FILE_BYTES = 3_750_000

interface Upload {
  name: string
  base64: string
}

export function Composer({ link }: { link: PageLink }): ComponentChild {
  const input = useRef<HTMLTextAreaElement>(null)
  const chooser = useRef<HTMLInputElement>(null)
  const files = useSignal<Upload[]>([])
  /** A message whose reply was lost may have arrived. Sent again under its key, it is applied once. */
  const unconfirmed = useRef<{ text: string; key: string } | undefined>(undefined)
  const completion = useCompletion(link)
  const draft = link.draft.value
  const isWorking = link.snapshot.value?.working ?? false
  const isEmpty = draft.trim() === ''

  useEffect(() => input.current?.focus(), [])
  useLayoutEffect(() => fitToText(input.current), [draft])

  async function send(text: string, mode: InboxMessage['mode']): Promise<void> {
    const attached = files.value
    const key = unconfirmed.current?.text === text ? unconfirmed.current.key : crypto.randomUUID()
    unconfirmed.current = { text, key }
    files.value = []
    try {
      const sent = await call('session.send', { id: link.id, key, mode, text, files: attached })
      for (const problem of sent?.problems ?? []) link.note({ kind: 'notice', text: problem })
      unconfirmed.current = undefined
    } catch (error) {
      files.value = [...attached, ...files.value]
      throw error
    }
  }

  function submit(mode: InboxMessage['mode']): void {
    const typed = link.draft.value
    if (typed.trim() === '') return
    link.setDraft('')
    input.current?.focus()
    const line = typed.replace(/^!/, '/run ')
    const work = isCommandLine(line) ? runCommand(link, line.trim()) : send(typed.trim(), mode)
    work.catch(() => link.restoreDraft(typed))
    void attempt(() => work)
  }

  function attach(chosen: FileList | null | undefined, event?: Event): void {
    if (!chosen?.length) return
    event?.preventDefault()
    const all = [...chosen]
    void attempt(async () => {
      for (const file of all) {
        const upload = await read(file)
        files.value = [...files.value, upload]
      }
    })
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing) return
    if (completion.takesKey(event)) event.preventDefault()
    else if (event.key === 'Escape' && link.isBusy.value) void attempt(() => link.stop())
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
        {files.value.length > 0 && (
          <div class="attachments">
            {files.value.map(file => (
              <Button
                icon="close"
                label={`Remove ${file.name}`}
                run={() => (files.value = files.value.filter(other => other !== file))}
              >
                {file.name}
              </Button>
            ))}
          </div>
        )}
        <textarea
          ref={input}
          rows={1}
          aria-label="Message"
          aria-activedescendant={completion.activeId}
          placeholder={isWorking ? 'Steer the work, or queue a message' : 'Ask for a change, or an answer'}
          value={draft}
          onInput={event => link.setDraft(event.currentTarget.value)}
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
  return messages.map(({ key, mode, content }) => (
    <p class="waiting" key={key}>
      <span class="badge">{mode === 'queue' ? 'Queued' : 'Steering'}</span>
      <span>{describeMessage(content).text.slice(0, 300)}</span>
    </p>
  ))
}

function fitToText(input: HTMLElement | null): void {
  if (!input) return
  input.style.height = 'auto'
  input.style.height = `${input.scrollHeight}px`
}

function read(file: File): Promise<Upload> {
  const { name, size } = file
  if (size > MAX_FILE_BYTES) throw new Error(`${name} is over ${MAX_FILE_BYTES / 1e6} MB, the limit for an attachment.`)
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve({ name, base64: String(reader.result).split('base64,')[1] ?? '' })
    reader.onerror = () => reject(new Error(`${name} cannot be read. Only files can be attached, not folders.`))
    reader.readAsDataURL(file)
  })
}
