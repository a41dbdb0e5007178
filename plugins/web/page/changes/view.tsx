import { useSignal } from '@preact/signals'
import type { ComponentChild } from 'preact'
import { useEffect } from 'preact/hooks'
import type { ChangedFile } from '../../../rewind/api.ts'
import { plural } from '../format.ts'
import type { PageLink } from '../session/page-link.ts'
import { go, notify, route } from '../state.ts'
import { Button } from '../ui/button.tsx'
import { Spinner } from '../ui/icon.tsx'
import { shownPath } from './comment-box.tsx'
import { type Comment, commentsOn, hasText, send } from './comments.ts'
import { Apart, FileChanges, LineCounts, putBack } from './file.tsx'
import { type Listing, useChanges } from './use-changes.ts'

const FILES_AT_ONCE = 100
const FILTER_FROM = 8
/** The first files start open, as far as they are short. */
const OPEN = { files: 12, lines: 300 }
const RETURNED =
  'The model did not get your message. It is now in the composer: go back to the conversation to send it.'

export const showsChanges = (): boolean => route.value[2] === 'changes'

/** For what answers in the transcript. */
export function leaveChanges(link: PageLink): void {
  if (showsChanges()) go(`sessions/${link.id}`)
}

export function ChangesButton({ link }: { link: PageLink }): ComponentChild {
  const toggle = (): void => go(`sessions/${link.id}${showsChanges() ? '' : '/changes'}`)
  return <Button kind="quiet" icon="changes" label="Changes" pressed={showsChanges()} run={toggle} />
}

/** All that the session has changed, by file. It stands in the place of the transcript and the composer. */
export function ChangesView({ link }: { link: PageLink }): ComponentChild {
  const { listing, problem } = useChanges(link)
  useEffect(() => tellOfReturns(link), [link])
  const search = useSignal('')
  const limit = useSignal(FILES_AT_ONCE)
  // The address may hold only the start of the id.
  const sessionId = link.session.value?.id ?? link.id
  const comments = commentsOn(sessionId)
  const files = listing?.changes?.files ?? []
  const wanted = search.value.trim().toLowerCase()
  const found = files.filter(({ path, from = '' }) => `${path}\n${from}`.toLowerCase().includes(wanted))
  const shown = found.slice(0, limit.value)
  return (
    <section class="changes" aria-label="Changes">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section class="changes-list" aria-label="Changed files" tabIndex={0}>
        <div class="changes-head">
          <h2>{listing ? summaryOf(listing) : 'Changes'}</h2>
          {listing ? files.length > 0 && <LineCounts {...totalOf(files)} /> : !problem && <Spinner />}
          {(files.length >= FILTER_FROM || wanted) && (
            <input
              type="search"
              aria-label="Filter the files"
              placeholder="Filter the files"
              value={search.value}
              onInput={event => (search.value = event.currentTarget.value)}
            />
          )}
        </div>
        {files.length > 0 && <p class="muted">Press a line's number to comment on it for the model.</p>}
        {problem && (
          <p class="bad plain" role="alert">
            {problem}
          </p>
        )}
        {listing && <Notes listing={listing} />}
        <PutBackFiles link={link} paths={listing?.changes?.putBack ?? []} />
        <Apart comments={comments.filter(({ path }) => !shown.some(file => file.path === path))} />
        {wanted && found.length === 0 && <p class="muted">No changed file has that in its path.</p>}
        <ul>
          {shown.map((file, index) => (
            <FileChanges
              key={file.path}
              link={link}
              sessionId={sessionId}
              file={file}
              startsOpen={index < OPEN.files && isShort(file)}
              comments={comments.filter(({ path }) => path === file.path)}
            />
          ))}
        </ul>
        {shown.length < found.length && (
          <Button run={() => (limit.value += FILES_AT_ONCE)}>Show more of the {found.length} files</Button>
        )}
      </section>
      <Foot link={link} sessionId={sessionId} comments={comments.filter(hasText)} />
    </section>
  )
}

/** The composer is hidden here, so its text grows only when a message comes back, and nobody would see that. */
function tellOfReturns({ draft }: PageLink): () => void {
  let { length } = draft.text.peek()
  return draft.text.subscribe(text => {
    if (text.length > length) notify(RETURNED, true)
    length = text.length
  })
}

function summaryOf({ changes, children }: Listing): string {
  if (!changes) return 'Snapshots are off'
  if (changes.files.length > 0) return `${plural(changes.files.length, 'file')} changed`
  return children.length > 0 ? 'Only its sub-agents have changes' : 'No changes to show'
}

function isShort({ lines }: ChangedFile): boolean {
  return lines !== undefined && lines.added + lines.removed <= OPEN.lines
}

function totalOf(files: ChangedFile[]): { added: number; removed: number } {
  const sum = (side: 'added' | 'removed'): number => files.reduce((total, { lines }) => total + (lines?.[side] ?? 0), 0)
  return { added: sum('added'), removed: sum('removed') }
}

function Notes({ listing }: { listing: Listing }): ComponentChild {
  const { changes, original, parent, children } = listing
  const notes = [
    !changes && 'Changes are read from snapshots. Turn on the "rewind" row in your config, and restart the service.',
    changes?.files.length === 0 &&
      children.length === 0 &&
      'Changes are read from snapshots. Those leave out what git ignores, and are not taken where a project has turned off the "rewind" row.',
    original && (
      <>
        A fork has no snapshots of the turns that it copied. Their changes are in{' '}
        <a href={`#/sessions/${original}/changes`}>the original session</a>.
      </>
    ),
    parent?.sharesFolder && (
      <>
        This lists what the sub-agent changed while its parent was idle. What it changed during a turn of its parent is
        among <a href={`#/sessions/${parent.id}/changes`}>its parent's changes</a>.
      </>
    ),
    parent?.sharesFolder === false && (
      <>
        This lists what the sub-agent changed in its own worktree. That reaches your project only once it is applied,
        with /agents in <a href={`#/sessions/${parent.id}`}>its parent</a>.
      </>
    ),
    ...children.map(({ id, title, files, hasWorktree }) => (
      <>
        The sub-agent <a href={`#/sessions/${id}/changes`}>{title || 'without a name'}</a> changed{' '}
        {plural(files, 'file')} {hasWorktree ? 'in a worktree' : 'while this session was idle'}, which its own page
        lists.
      </>
    )),
    ...(changes?.warnings ?? []),
  ]
  return notes.map(note => note && <p class="notice">{note}</p>)
}

function PutBackFiles({ link, paths }: { link: PageLink; paths: string[] }): ComponentChild {
  return paths.map(path => (
    <p class="put-back" key={path}>
      <span>
        You put back <code>{shownPath(path)}</code>
      </span>
      <Button label={`Undo putting back ${shownPath(path)}`} run={() => putBack(link, path, { isUndo: true })}>
        Undo
      </Button>
    </p>
  ))
}

function Foot(props: { link: PageLink; sessionId: string; comments: Comment[] }): ComponentChild {
  const { link, sessionId, comments } = props
  const isWorking = link.snapshot.value?.working
  const hasFailed = link.conversation.transcript.items.at(-1)?.kind === 'ending'
  return (
    <div class="changes-foot">
      <a href={`#/sessions/${link.id}`}>Back to the conversation</a>
      <span role="status" class="muted">
        {isWorking ? [<Spinner />, ' Working…'] : hasFailed && 'The last turn ended early.'}
      </span>
      {isWorking && <Button icon="stop" label="Stop the work" run={() => link.stop()} />}
      {comments.length > 0 && (
        <Button kind="primary" run={() => send(sessionId, comments)}>
          Send {plural(comments.length, 'comment')}
        </Button>
      )}
    </div>
  )
}
