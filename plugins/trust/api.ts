/** A file that the project supplies, which runs code and is not as it was pinned. */
export interface PinChange {
  /** Relative to the workspace. */
  path: string
  /** From the pinned text to the present one. */
  diff: string
  /** Names the present content, so that only what was shown is confirmed. */
  hash: string
}

/** Every `workspace` is a real path. */
export interface Trust {
  isTrusted(workspace: string): boolean
  /** Trusts a workspace. The first time, it also pins what the project supplies; it never renews a pin. */
  record(workspace: string): Promise<void> | void
  remove?(workspace: string): boolean
  list?(): { workspace: string; trustedAt: number }[]
  changes?(workspace: string): Promise<PinChange[]>
  renew?(options: { workspace: string; changes: PinChange[] }): void
  /**
   * The text of a pinned file of the Host's workspace, such as `.mcp.json`: the very bytes that were hashed. Undefined
   * if it is missing or must stay off (untrusted, changed, or `--no-project-code`), and then the user is told why.
   */
  projectCode?(options: { path: string }): string | undefined
  /** Pins text that the user has just had dscode write, unless the file had changed since its last pin. */
  pin?(options: { workspace: string; path: string; before: string | undefined; after: string }): boolean
}

declare module '../../host/api.ts' {
  interface Services {
    trust: Trust
  }
}
