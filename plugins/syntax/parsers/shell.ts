import { parse } from 'unbash'
import type { Problem } from '../../../lib/problems.ts'
import { problemAt } from './shared.ts'

export function shell(text: string): Problem[] {
  const [first] = parse(text).errors ?? []
  return first ? [problemAt(text, first.pos, first.message)] : []
}
