import type { Session, SessionEvent } from '../sessions/api.ts'

/** Gives the function that appends another log's events to `copy`, in order and with nothing in between. */
export function copier(copy: Session): (event: SessionEvent) => void {
  const origins: number[] = []
  const offset = copy.position + 1
  return event => {
    origins.push(event.seq)
    // A rewind names a position, and the copy's events have other numbers.
    if (event.type === 'rewound') event.data.to = offset + origins.findIndex(seq => seq >= event.data.to)
    copy.append(event)
  }
}
