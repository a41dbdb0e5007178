import type { Environment } from '../../processes/api.ts'

/** Where a new sandbox's tools are to work. */
export interface Setting {
  /** For config files. Commands can read it, and not write it. */
  folder: string
  /** The project's cache. */
  cache: string
  /** A writable folder that takes the place of `~/.config` and `~/.local/state`. */
  settings: string
  proxyPort: number
  isWritable(path: string): boolean
}

/** What tools need of a sandbox beyond its policy. */
export interface Additions {
  env: Environment
  /** Paths that are to lead elsewhere. */
  links?: Record<string, string>
  /** As the tools name them, links and all. */
  readable?: string[]
  /** Folders of dscode's own. */
  writable?: string[]
}
