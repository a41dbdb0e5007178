import type { ComponentChild } from 'preact'
import { labelOf } from '../../../../client/conversation.ts'
import type { Item } from '../../../../client/transcript.ts'
import type { Ending } from '../../../agent/api.ts'
import type { PlanStep } from '../../../plan/api.ts'
import { forPage } from '../../remedies.ts'
import { outputLines } from '../format.ts'
import { detail } from '../state.ts'
import { CopyButton } from '../ui/button.tsx'
import { Diff } from '../ui/diff.tsx'
import { Icon } from '../ui/icon.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { scrollsByKey } from '../ui/overflow.tsx'
import { PluginView } from '../ui/view.tsx'
import { SentImage } from './sent-image.tsx'
import { ToolCall } from './tool-call.tsx'

const ENDINGS: Record<Ending['reason'], string> = {
  completed: 'Done.',
  error: 'The turn failed.',
  'max-tokens': 'The model ran out of output tokens.',
  blocked: 'The turn was blocked.',
  aborted: 'Stopped.',
  interrupted: 'The turn was interrupted.',
}
const STEP_ICONS = { completed: 'check', in_progress: 'right', pending: 'circle' } as const

/** It reads a signal, so it is drawn again only when that or its item changes. */
export function ItemView({ item, sessionId }: { item: Item; sessionId: string }): ComponentChild {
  const level = detail.value
  switch (item.kind) {
    case 'user':
      return (
        <div class="item user">
          {item.actor !== 'user' && <small>{item.actor}</small>}
          <p class="plain" ref={scrollsByKey}>
            {item.text}
          </p>
          {item.attachments
            .filter(name => name !== 'image')
            .map(name => (
              <span class="badge">
                <Icon name="attach" />
                {name}
              </span>
            ))}
          {item.content.map(
            ({ type, upload }, index) =>
              type === 'image' && (
                <SentImage name={upload ?? `Attachment ${index}`} id={sessionId} seq={item.seq} index={index} />
              ),
          )}
        </div>
      )
    case 'answer':
      return (
        <div class="item answer">
          <Markdown text={item.text} />
          {!item.streaming && <CopyButton text={item.text} label="Copy the answer" />}
        </div>
      )
    case 'thinking':
      return (
        level !== 'summary' && (
          <details class="item thinking" open={level === 'verbose' || item.streaming}>
            <summary>
              <Icon name="right" />
              Thinking
            </summary>
            <p class="plain">{item.text.trim()}</p>
          </details>
        )
      )
    case 'tool':
      return (
        level !== 'summary' && (
          <ToolCall key={level} call={item} sessionId={sessionId} isVerbose={level === 'verbose'} />
        )
      )
    case 'plan':
      return (
        item.steps.length > 0 && (
          <div class="item plan-card">
            <Plan steps={item.steps} />
          </div>
        )
      )
    case 'command':
      return (
        <div class="item command">
          <code>{labelOf(item.line)}</code>
          {item.text && <pre class="output">{outputLines(forPage(item.text)).join('\n')}</pre>}
          {item.diff && <Diff text={item.diff} limit={400} />}
          {item.view && <PluginView view={item.view} />}
        </div>
      )
    case 'question':
      return <p class="item notice">{`${item.title} · ${item.answer ?? 'waiting'}`}</p>
    case 'ending': {
      const { reason, message = '' } = item.ending
      return (
        <p
          class={reason === 'aborted' ? 'item notice' : 'item callout bad'}
        >{`${ENDINGS[reason]} ${forPage(message)}`}</p>
      )
    }
    default:
      return <p class="item notice">{forPage(item.text)}</p>
  }
}

export function Plan({ steps }: { steps: PlanStep[] }): ComponentChild {
  return (
    <ol class="plan" aria-label="Plan">
      {steps.map(({ step, status }) => (
        <li class={status} title={status.replace('_', ' ')}>
          <Icon name={STEP_ICONS[status]} />
          {step}
        </li>
      ))}
    </ol>
  )
}
