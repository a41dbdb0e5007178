import { useSignal } from '@preact/signals'
import type { ComponentChild } from 'preact'
import type { ChangedFile } from '../../../rewind/api.ts'
import { call } from '../client.ts'
import { askCommand } from '../session/commands.tsx'
import type { PageLink } from '../session/page-link.ts'
import { notify } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { confirm } from '../ui/dialog.tsx'
import { Diff } from '../ui/diff.tsx'
import { Icon, Spinner } from '../ui/icon.tsx'
import { useLoaded } from '../use-loaded.ts'
import { CommentBox, shownPath } from './comment-box.tsx'
import type { Comment } from './comments.ts'
import { Lines } from './lines.tsx'

const MODES: Record<string, string> = { '100644': 'plain file', '100755': 'executable', '120000': 'link' }

interface Props {
  link: PageLink
  sessionId: string
  file: ChangedFile
  startsOpen: boolean
  comments: Comment[]
}

export function FileChanges(props: Props): ComponentChild {
  const { link, file, startsOpen, comments } = props
  const { path, from, lines, isShared, mayBeUsers, isTooLarge } = file
  const isOpen = useSignal(startsOpen || comments.length > 0)
  return (
    <li class="changed-file">
      <div class="file-head">
        <h3>
          <button type="button" aria-expanded={isOpen.value} onClick={() => (isOpen.value = !isOpen.value)}>
            <Icon name={isOpen.value ? 'down' : 'right'} />
            <code>{from ? `${shownPath(from)} → ${shownPath(path)}` : shownPath(path)}</code>
          </button>
        </h3>
        {marksOf(file).map(mark => (
          <span class="badge">{mark}</span>
        ))}
        {isShared && <span class="badge warn">also changed by others</span>}
        {mayBeUsers && <span class="badge warn">may be yours</span>}
        {lines && <LineCounts {...lines} />}
        {!isTooLarge && (
          <Button kind="quiet" label={`Put back ${shownPath(path)}`} run={() => putBack(link, path)}>
            Put back
          </Button>
        )}
      </div>
      {isOpen.value ? <Contents {...props} /> : <Apart comments={comments} />}
    </li>
  )
}

export function LineCounts({ added, removed }: { added: number; removed: number }): ComponentChild {
  return (
    <span class="line-counts" role="img" aria-label={`Lines: ${added} added, ${removed} removed`}>
      <span>+{added}</span> <span class="bad">−{removed}</span>
    </span>
  )
}

export function Apart({ comments }: { comments: Comment[] }): ComponentChild {
  return comments.map(comment => <CommentBox key={comment.key} comment={comment} isApart />)
}

function marksOf({ from, before, after, lines, isTooLarge }: ChangedFile): string[] {
  if (isTooLarge) return ['too large']
  const [oldKind, newKind] = [before, after].map(version => MODES[version?.slice(0, 6) ?? ''])
  return [
    !before && 'new',
    !after && 'deleted',
    from !== undefined && 'renamed',
    !lines && 'binary',
    oldKind && newKind && oldKind !== newKind ? `${oldKind} → ${newKind}` : newKind === 'link' && newKind,
  ].filter(mark => mark !== false)
}

function Contents({ sessionId, file, comments }: Props): ComponentChild {
  const { path, before, after } = file
  const reason = whyNoLines(file)
  const load = (): Promise<string> | undefined =>
    reason ? undefined : call('changes.diff', { id: sessionId, before, after })
  const { data: diff, problem, after: reloadAfter } = useLoaded(load, { key: `${before} ${after}` })
  if (diff && !reason && !problem) return <Lines sessionId={sessionId} path={path} diff={diff} comments={comments} />
  return (
    <>
      <p class={`no-lines ${problem ? 'bad' : 'muted'}`}>
        {reason ?? problem ?? <Spinner />}
        {problem && <Button run={() => reloadAfter(Promise.resolve())}>Try again</Button>}
      </p>
      <Apart comments={comments} />
    </>
  )
}

function whyNoLines({ before, after, lines, isTooLarge }: ChangedFile): string | undefined {
  if (isTooLarge) return 'It is too large for a snapshot, or cannot be read, so it cannot be shown or put back.'
  if (!lines) return 'A binary file has no lines to show.'
  if (lines.added + lines.removed > 0) return undefined
  return before && after ? 'Its lines are the same.' : 'The file is empty.'
}

/** Shows what the session's Host would do, and has it done once the user agrees. */
export async function putBack(link: PageLink, path: string, { isUndo = false } = {}): Promise<void> {
  if (link.snapshot.value?.working) throw new Error('The session is working. Stop it or let it end, and try again.')
  const preview = await askCommand(link, `/rewind file ${JSON.stringify(path)}${isUndo ? ' --undo' : ''}`)
  const [choice] = preview.choices ?? []
  if (!choice) return notify(preview.text ?? '')
  const body = (
    <>
      <p class="plain">{preview.text}</p>
      {preview.diff && <Diff text={preview.diff} limit={200} />}
    </>
  )
  const title = isUndo ? 'Undo putting this file back?' : 'Put this file back?'
  if (!(await confirm({ title, body, yes: choice.label, isWide: true }))) return
  await askCommand(link, choice.line, true)
  // The button that was pressed is about to go.
  document.querySelector<HTMLElement>('.changes-list')?.focus({ preventScroll: true })
  notify(`${isUndo ? 'Brought back' : 'Put back'} ${shownPath(path)}. The model is told with your next message.`)
}
