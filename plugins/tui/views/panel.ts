import { visibleWidth } from '../terminal/kit.ts'
import { accent, bold } from '../terminal/style.ts'
import { clip, flat } from '../terminal/text.ts'

/** A question that takes the composer's keys until it is answered. */
export interface Panel {
  /** It comes unasked, so keys that were meant for the composer must not reach it. */
  readonly isGuarded?: boolean
  /** It has nothing to scroll, so PgUp and PgDn scroll the transcript that it asks about. */
  readonly leavesPaging?: boolean
  /** `notReady` says why keys don't reach it yet. */
  render(size: { width: number; height: number }, notReady?: string): string[]
  /** False for a key that it has no use for. */
  handleKey(key: string): boolean
  /** What it took of text that has turned out to be a message. */
  takeTyped?(): string
  scroll?(rows: number): void
}

export function heading(title: string, width: number): string {
  const text = clip(flat(title), width - 4)
  return `${accent('──')} ${bold(text)} ${accent('─'.repeat(Math.max(0, width - visibleWidth(text) - 4)))}`
}
