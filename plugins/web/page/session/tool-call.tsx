import { useSignal } from '@preact/signals'
import type { ComponentChild } from 'preact'
import { outcomeOf, type ToolEntry } from '../../../../client/transcript.ts'
import { textOf } from '../../../../kit/content.ts'
import { duration, exact, outputLines } from '../format.ts'
import { Diff } from '../ui/diff.tsx'
import { Icon, Spinner } from '../ui/icon.tsx'
import { scrollsByKey } from '../ui/overflow.tsx'
import { PluginView } from '../ui/view.tsx'
import { SentImage } from './sent-image.tsx'

const TAIL_LINES = 6
const DIFF_ROWS = 24
const LONG_SUBJECT = 40

interface Props {
  call: ToolEntry
  sessionId: string
}

/** One line that ends in the outcome. Below it go live output, the end of a failure or the diff; unfolded, everything. */
export function ToolCall({ call, sessionId, isVerbose }: Props & { isVerbose: boolean }): ComponentChild {
  const isOpen = useSignal(isVerbose)
  const { name, subject, depth, result, approval, startedAt, endedAt = startedAt } = call
  return (
    <div class={`item tool ${result?.ok === false ? 'failed' : ''}`} style={{ marginLeft: `${depth * 20}px` }}>
      <button type="button" aria-expanded={isOpen.value} onClick={() => (isOpen.value = !isOpen.value)}>
        {result || approval ? <Icon name={result ? (result.ok ? 'check' : 'close') : 'shield'} /> : <Spinner />}
        <b>{name}</b>
        <code>{exact(subject.slice(0, 300))}</code>
        <small>
          {endedAt - startedAt >= 1000 && `${duration(endedAt - startedAt)} · `}
          {outcomeOf(call)}
        </small>
      </button>
      {isOpen.value ? <WholeBody call={call} sessionId={sessionId} /> : <BriefBody call={call} />}
    </div>
  )
}

function BriefBody({ call: { result, output } }: { call: ToolEntry }): ComponentChild {
  if (result?.view) return <PluginView view={result.view} />
  if (result?.details?.diff) return <Diff text={result.details.diff} limit={DIFF_ROWS} />
  if (result?.ok || result?.interrupted) return null
  return <Output lines={outputLines(result ? (result.denied ?? textOf(result.content)) : output).slice(-TAIL_LINES)} />
}

function WholeBody({ call: { result, resultSeq = 0, output, subject }, sessionId }: Props): ComponentChild {
  if (result?.details?.diff) return <Diff text={result.details.diff} />
  return (
    <>
      {(subject.length > LONG_SUBJECT || subject.includes('\n')) && <Output lines={[exact(subject)]} />}
      {result?.view && <PluginView view={result.view} />}
      <Output lines={outputLines(result ? textOf(result.content) : output)} />
      {result?.content.map(
        ({ type }, index) =>
          type === 'image' && <SentImage name="What the tool returned" id={sessionId} seq={resultSeq} index={index} />,
      )}
    </>
  )
}

function Output({ lines }: { lines: string[] }): ComponentChild {
  return (
    lines.length > 0 && (
      <pre class="output" ref={scrollsByKey}>
        {lines.join('\n')}
      </pre>
    )
  )
}
