import type { ComponentChild } from 'preact'

const TONES = {
  good: ['complete', 'completed', 'done', 'enabled', 'ready'],
  live: ['active', 'working', 'running', 'queued', 'starting'],
  warn: ['blocked', 'budget_limited', 'changed', 'untrusted', 'interrupted', 'waiting'],
  bad: ['failed', 'broken', 'invalid'],
}

/** A state by its name, in the colour of what it means. */
export function Badge({ state }: { state: string }): ComponentChild {
  const [tone = ''] = Object.entries(TONES).find(([, states]) => states.includes(state)) ?? []
  return <span class={`badge ${tone}`}>{state.replace('_', ' ')}</span>
}
