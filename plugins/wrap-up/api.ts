import type { Gauge } from '../limits/api.ts'

declare module '../sessions/api.ts' {
  interface EventData {
    /** @experimental The model was told that this limit is near. */
    'limit.near': Pick<Gauge, 'kind' | 'limit'>
  }
}
