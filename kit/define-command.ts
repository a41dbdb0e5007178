import type { ServiceName } from '../host/api.ts'
import type { AdminCommand, Command, CommandGroup, Flags, FrontEnd, SessionFlags } from './command-api.ts'

// These infer each command's own argument types, and then forget them so that commands fit in one list.

export function frontEnd<const F extends Flags>(command: Omit<FrontEnd<F>, 'kind'>): Command {
  return { kind: 'front-end', ...command } as FrontEnd
}

export function adminCommand<const F extends Flags = Record<never, never>, Needs extends ServiceName = never>(
  command: Omit<AdminCommand<F, Needs>, 'kind'>,
): Command {
  return { kind: 'admin', ...command } as AdminCommand
}

export function commandGroup(group: Omit<CommandGroup, 'kind'>): Command {
  return { kind: 'group', ...group }
}

export function sessionFlags<const F extends Flags>(group: SessionFlags<F>): SessionFlags {
  return group as SessionFlags
}
