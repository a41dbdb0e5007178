import type { CallPart, Part } from '../plugins/models/api.ts'

export function textOf(content: readonly Part[]): string {
  return content.map(part => (part.type === 'text' ? part.text : '')).join('')
}

export function callsOf(content: readonly Part[]): CallPart[] {
  return content.filter(part => part.type === 'call')
}
