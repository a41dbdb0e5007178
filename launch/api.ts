import type { HostService } from '../host/api.ts'
import type { Overlay } from '../host/overlay.ts'
import type { FrontEnd } from '../kit/command-api.ts'
import type { Importer } from '../rows/third-party.ts'

/** All that a Host takes from the process around it. */
export interface Surroundings {
  /** dscode's own folder. */
  home: string
  stdout: HostService['stdout']
  importModule: Importer
  /** Plugins that are objects already, by the name that their rows give. */
  modules?: ReadonlyMap<string, unknown>
}

/** Where a Host works. */
export interface Place {
  /** The real path of the folder. */
  folder: string
  /** The user chose `folder`, so it holds even for a session that worked elsewhere. */
  isChosen?: boolean
  /** A session's id or a prefix of it. */
  resume?: string
  /** Resumes the folder's latest session. */
  continues?: boolean
  /** Works in a new worktree of the folder's repository. */
  worktree?: { branch?: string | undefined }
  /** Records the workspace as trusted. */
  trust?: boolean
  /** Trusts it for this run's work, and loads none of its code. */
  withoutProjectCode?: boolean
}

/** A Host with the manifest, the user's config and plugins, and these on top. */
export interface Composition extends Place {
  /** A file in overlays/, laid over the manifest. */
  commandOverlay?: string
  /** Each is an overlay, or the absolute path of one. */
  patches?: readonly (Overlay | string)[]
  /** The overlays that win over all others. They may depend on the workspace and the session. */
  topmost?(opening: Opening): Overlay[]
  /** `host.flags`. */
  flags?: readonly string[]
  /** Starts only these rows and what they need, as a client of other Hosts. */
  alone?: FrontEnd['alone']
  /** Starts no more than it takes to know the rows. */
  isDryRun?: boolean
}

export type StartRequest =
  | Composition
  /** Only the built-in rows behind these services, and so no third-party code. */
  | { folder: string; services: readonly string[] }
  /** The user's own plugins among the usual rows, with nothing of the project. If the user has none, nothing starts. */
  | { folder: string; usersPlugins: true }

export interface Opening {
  workspace: string
  /** The session to resume. */
  sessionId?: string
}
