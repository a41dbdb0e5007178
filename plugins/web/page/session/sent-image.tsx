import { useSignal } from '@preact/signals'
import type { ComponentChild } from 'preact'
import { useEffect, useRef } from 'preact/hooks'
import { call, connection, type Input } from '../client.ts'
import { confirm } from '../ui/dialog.tsx'

/** An image that the user or a tool sent to the model. Its bytes are in no update, and are fetched once it comes into view. */
export function SentImage({ name, ...place }: { name: string } & Input<'session.part'>): ComponentChild {
  const button = useRef<HTMLButtonElement>(null)
  const source = useSignal<string>()

  async function load(): Promise<void> {
    const part = await call('session.part', place).catch(() => undefined)
    if (part?.type === 'image') source.value = `data:${part.mediaType};base64,${part.data}`
  }

  // One that an outage kept away is tried again after it.
  useEffect(() => {
    const observer = new IntersectionObserver(entries => entries.some(entry => entry.isIntersecting) && load())
    if (button.current && !source.value) observer.observe(button.current)
    return () => observer.disconnect()
  }, [source.value, connection.value])

  const image = source.value ? <img src={source.value} alt={name} /> : name
  const enlarge = (): unknown => confirm({ title: name, body: <div class="enlarged">{image}</div> })
  return (
    <button ref={button} type="button" class="sent-image" aria-label={`Enlarge ${name}`} onClick={enlarge}>
      {image}
    </button>
  )
}
