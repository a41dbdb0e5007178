import type {} from '../sessions/api.ts'

declare module '../sessions/api.ts' {
  interface EventData {
    /** What a turn changed, by any tool or command, relative to the workspace. Stored before the session is idle. */
    'files.changed': { paths: string[] }
    /** The conversation went back to just before the event at `to`, so a transcript drops what lies between. */
    rewound: { to: number }
  }
}
