import type { EventQuery, EventType, SessionEvent, SessionLog } from '../plugins/sessions/api.ts'

type Log = Pick<SessionLog, 'events' | 'last'>

/** The positions that rewinds have dropped, the latest first. Each stretch ends just before its `rewound` event. */
export function droppedStretches(log: Log): { from: number; to: number }[] {
  const stretches = []
  let rewound = log.last({ type: 'rewound' })
  for (; rewound; rewound = log.last({ type: 'rewound', before: rewound.data.to })) {
    stretches.push({ from: rewound.data.to, to: rewound.seq - 1 })
  }
  return stretches
}

/**
 * A log less the turns that rewinds have dropped so far. What belongs to the conversation is read through this. What
 * happened all the same, such as spending and grants, is read from the whole log.
 */
export function remaining(log: Log): Log {
  const dropped = droppedStretches(log)
  const stretchOf = (seq: number) => dropped.find(({ from, to }) => from <= seq && seq <= to)
  return {
    *events<Type extends EventType>(query?: EventQuery<Type>): Iterable<SessionEvent<Type>> {
      for (const event of log.events(query)) if (!stretchOf(event.seq)) yield event
    },
    last<Type extends EventType>(query: { type: Type; before?: number }): SessionEvent<Type> | undefined {
      const event = log.last(query)
      const stretch = event && stretchOf(event.seq)
      return stretch ? this.last({ type: query.type, before: stretch.from }) : event
    },
  }
}

/** Whether a fold that has read up to this position must begin again. */
export function isRewoundAfter(log: Log, position: number): boolean {
  return (log.last({ type: 'rewound' })?.seq ?? 0) > position
}
