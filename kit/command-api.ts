import type { InferredOptionTypes, Options } from 'yargs'
import type { Exit, HostService, ServiceName, Services } from '../host/api.ts'
import type { OpenOptions } from '../plugins/agent/api.ts'
import type { SettingChanges } from '../plugins/sessions/api.ts'
import type { RowConfigs } from '../rows/overlays.ts'

export type Flags = Record<string, Options>
export type Args<F extends Flags> = InferredOptionTypes<F>

/** Flags that every command which opens a session takes. Each maps to a session setting or to row config. */
export interface SessionFlags<F extends Flags = Flags> {
  /** Their heading in `--help`. */
  title: string
  flags: F
  apply(
    args: Args<F>,
  ): { settings?: SettingChanges; overrides?: SettingChanges; rows?: RowConfigs } & Pick<OpenOptions, 'needsRows'>
}

/** Throws if overlay files would stop a start in that workspace. */
export type PatchCheck = (options: { home: string; workspace: string; files: string[] }) => Promise<void>

interface Described<F extends Flags> {
  /** In yargs' notation, such as `show <id>`. */
  usage: string
  describe: string
  /** Whole command lines. */
  examples: string[]
  flags?: F
  /** Left out of the list of commands. */
  hidden?: boolean
  /** A plugin's subcommand of this name takes its place. */
  isFallback?: boolean
}

/** A command that starts the whole Host, with a front end. */
export interface FrontEnd<F extends Flags = Flags> extends Described<F> {
  kind: 'front-end'
  /** A file in overlays/. */
  overlay?: string
  /** Takes `--resume`, `--continue` and every plugin's session flags. */
  opensSession?: boolean
  /** False leaves out `--resume` and `--continue`. */
  resumes?: boolean
  /** Its stdout is for programs, so what plugins print goes to stderr. */
  reservesStdout?: boolean
  /** It paints over the terminal, so the error that ends it is printed only after it has stopped. */
  fillsScreen?: boolean
  /**
   * It is a client of other Hosts, so it starts only these rows and those that provide what they need or use. No project
   * overlay applies. Other overlays give those rows config, and may replace or disable them only if `replaceable`.
   * With `extensible`, the rows that a `--patch` inserts start too, and any row may provide a service.
   */
  alone?: { rows: readonly string[]; replaceable?: boolean; extensible?: boolean }
  /** `words` are the arguments that are not flags. `hostFlags` are the flags to hand to `hosts.open`. */
  rows?(launch: { args: Args<F>; words: string[]; session: OpenOptions; hostFlags: string[] }): RowConfigs
  /** The work of a command that has no row of its own, once every plugin is ready. Gives the exit code. */
  perform?(performance: Performance<F>): Promise<number>
  /** Has the last word when the Host ends before it is ready. The error itself is already on stderr. */
  reportFailedStart?(failure: { argv: string[]; exit: Exit; stdout: HostService['stdout'] }): void
}

export interface Performance<F extends Flags> {
  args: Args<F>
  words: string[]
  session: OpenOptions
  host: HostService
  /** Throws if no row provides it. */
  service<Name extends ServiceName>(name: Name): Services[Name]
  isRunning(id: string): boolean
}

/** A Host of built-in rows that can only run commands, in a workspace that it trusts for as long as it lives. */
export interface SandboxHost {
  service<Name extends ServiceName>(name: Name): Services[Name]
  stop(): Promise<void>
}

/** `home` is an empty folder, which gets all that the Host stores. */
export type StartSandboxHost = (options: { home: string; workspace: string; rows: RowConfigs }) => Promise<SandboxHost>

export interface AdminContext<F extends Flags, Needs extends ServiceName> {
  args: Args<F> & { json?: boolean }
  /** The value of a positional argument in `usage`, or the empty string. */
  positional(name: string): string
  services: Pick<Services, Needs>
  host: HostService
  /** Starts one more built-in service, for a command that must go on if that fails. */
  start<Name extends ServiceName>(name: Name): Promise<Services[Name]>
  /** Runs `work` on another Host, in which the user's own plugins have started. */
  withUsersPlugins<T>(
    work: (host: HostService & Pick<Performance<F>, 'service' | 'isRunning'>) => Promise<T>,
  ): Promise<T>
  /** @experimental */
  startSandboxHost: StartSandboxHost
  /** Prints `json` under `--json`, and otherwise `text`, made safe for a terminal. */
  print(output: { json: unknown; text: string }): void
}

/** A command that starts only the built-in rows that it needs. It takes `--json` and `--workspace`. */
export interface AdminCommand<F extends Flags = Flags, Needs extends ServiceName = ServiceName> extends Described<F> {
  kind: 'admin'
  needs: readonly Needs[]
  /** The user's own plugins start too, so that they can object. It then fails if their overlay is broken. */
  consultsPlugins?: boolean
  /** One of its array flags, which comes last and takes every word after it, untouched. So does a bare `--`. */
  restFlag?: string
  /** Import the work lazily. A number is the exit code. */
  run(context: AdminContext<F, Needs>): unknown
}

/** Several plugins may each list a group of the same name; their commands are shown together. */
export interface CommandGroup {
  kind: 'group'
  usage: string
  describe: string
  commands: Command[]
  /** A plugin's subcommand of this name takes its place. */
  isFallback?: boolean
}

export type Command = FrontEnd | AdminCommand | CommandGroup
