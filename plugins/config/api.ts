/** A place in a row's config. */
export interface ConfigKey {
  row: string
  path: readonly string[]
}

/** Edits the user's overlay: atomically, under a lock, keeping comments. Hosts that are running see no change. */
export interface UserConfig {
  get(key: ConfigKey): Promise<unknown>
  /** An undefined value removes the key. */
  set(change: ConfigKey & { value: unknown }): Promise<void>
}

declare module '../../host/api.ts' {
  interface Services {
    config: UserConfig
  }
}
