import type {} from '../sessions/api.ts'

/** The files under `root` went from one git tree to another. The trees are in dscode's home, and may hold only the files that changed. */
export interface Transition {
  root: string
  before: string
  after: string
  /** Paths that differ between the trees, but not by the session's doing. */
  except: string[]
  /** Paths that the user changed last, while the model was thinking. */
  edited?: string[]
  /** Paths that another session changed, or may have: one of its commands was running at the time. */
  shared?: string[]
  /** Paths that changed while the model was thinking, but a background job of the turn may have been running. */
  duringJob?: string[]
  /** Files that were moved here from where no snapshot reaches, git's stash included. */
  movedIn?: string[]
  /** Files and folders that are gone, and that no snapshot has. */
  lost?: string[]
  /** Files that changed, and whose old bytes no snapshot has. */
  unsaved?: string[]
  /** The Host died in the turn, so `after` was taken later and may hold the user's changes too. */
  late?: boolean
}

export interface RewindScope {
  conversation: boolean
  files: boolean
}

export interface Rewind {
  /** Removes the snapshots that a deleted session had in a workspace. */
  forget(session: { id: string; workspace: string }): Promise<void>
}

declare module '../../host/api.ts' {
  interface Services {
    rewind: Rewind
  }
}

declare module '../sessions/api.ts' {
  interface EventData {
    /** What a turn changed, by any tool or command, relative to the workspace. Stored before the session is idle. */
    'files.changed': { paths: string[] }
    /** A turn or a rewind changed files. */
    'files.snapshot': Transition
    /** A turn may have changed files, but its snapshot failed. */
    'files.unrecorded': { reason: string }
    /** A rewind, to just before the event at `to`. Undoing it is a rewind to this event. */
    rewind: RewindScope & { to: number; restored: string[]; spared: string[] }
    /**
     * The conversation went back to just before the event at `to`, so a transcript drops what lies between. That may
     * be an earlier `rewound`, whose turns then return: read backwards, and skip from this event to `to`.
     */
    rewound: { to: number }
  }
}
