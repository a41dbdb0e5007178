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
  /** @experimental Files that changed, and whose new bytes could not be stored. */
  tooLarge?: string[]
  /** The Host died in the turn, so `after` was taken later and may hold the user's changes too. */
  late?: boolean
}

export interface RewindScope {
  conversation: boolean
  files: boolean
}

/** @experimental A file as the session found it, and as it left it. */
export interface ChangedFile {
  /** Relative to the workspace. */
  path: string
  /** Its path before it was renamed. */
  from?: string | undefined
  /** Its git mode and hash, where a snapshot has it. */
  before?: string | undefined
  after?: string | undefined
  /** Absent if it is binary, or too large. */
  lines?: { added: number; removed: number } | undefined
  /** It is still there, but no snapshot can hold it. */
  isTooLarge?: boolean | undefined
  /** The user or another session has changed it too, or may have. */
  isShared?: boolean | undefined
  /** The change may be the user's alone: it was found after a Host had died, or while a background job ran. */
  mayBeUsers?: boolean | undefined
}

/** @experimental */
export interface SessionChanges {
  files: ChangedFile[]
  /** The files that were put back one by one, where that can be undone. */
  putBack: string[]
  /** What is left out, or uncertain. */
  warnings: string[]
}

export interface Rewind {
  /** @experimental What any session has changed, with its unfinished turn so far. It needs no Host of that session. */
  changes(session: { id: string }): Promise<SessionChanges>
  /** @experimental The hunks of a unified diff between the two versions of one of those files. */
  diff(file: { id: string } & Pick<ChangedFile, 'before' | 'after'>): Promise<string>
  /** Removes the snapshots that a deleted session had in a workspace. */
  forget(session: { id: string; workspace: string }): Promise<void>
  /** @experimental Removes every snapshot of a workspace that is gone for good. */
  forgetWorkspace?(workspace: string): Promise<void>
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
    rewind: RewindScope & {
      to: number
      restored: string[]
      spared: string[]
      /** @experimental Only this file went back: to before the session, or with `isUndo` to before that, at `to`. */
      file?: { path: string; isUndo: boolean }
    }
    /**
     * The conversation went back to just before the event at `to`, so a transcript drops what lies between. That may
     * be an earlier `rewound`, whose turns then return: read backwards, and skip from this event to `to`.
     */
    rewound: { to: number }
  }
}
