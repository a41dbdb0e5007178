import { definePlugin } from '../../host/plugin.ts'
import { QUEUE_URL_VARIABLE } from '../../lib/queue.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Secrets } from './api.ts'
import { createMasker, mask } from './mask.ts'

/** Local servers take placeholder keys such as `x` or `ollama`, and masking those would wreck ordinary text. */
const SHORTEST_MASKED = 8

export default definePlugin({
  provides: ['secrets'],
  config: noConfig,
  setup() {
    const known = new Set<{ value?: string; variable?: string }>()
    let values: string[] = []

    function refresh(): void {
      const distinct = new Set([...known].map(({ value = '' }) => value))
      values = [...distinct].filter(value => value.length >= SHORTEST_MASKED).sort((a, b) => b.length - a.length)
    }

    const secrets: Secrets = {
      add(secret) {
        known.add(secret)
        refresh()
        return () => {
          known.delete(secret)
          refresh()
        }
      },
      isKnown: ({ name, value }) =>
        values.some(secret => value.includes(secret)) || [...known].some(({ variable }) => variable === name),
      mask: text => mask(text, values),
      masker: () => createMasker(() => values),
    }
    // No ordinary session loads the queue's plugin, which could say so itself.
    secrets.add({ variable: QUEUE_URL_VARIABLE, value: process.env[QUEUE_URL_VARIABLE] })
    return { secrets }
  },
})
