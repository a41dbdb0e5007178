import type { RunOptions } from '../plugins/runner/api.ts'

/** The flag of `dscode loop` that each of a run's options stands for. */
export const OPTION_FLAGS: Record<Exclude<keyof RunOptions, 'patches'>, string> = {
  testCommand: 'test-cmd',
  model: 'model',
  connection: 'connection',
  effort: 'effort',
  permission: 'permission',
  addDirs: 'add-dir',
  allow: 'allow',
  deny: 'deny',
  ask: 'ask',
  allowHosts: 'allow-host',
  allowPrivateHosts: 'allow-private-host',
  allowPorts: 'allow-port',
  publishPorts: 'publish-port',
  passEnv: 'pass-env',
  sandbox: 'sandbox',
  timeoutSeconds: 'timeout',
  tokenBudget: 'token-budget',
  maxTurns: 'max-turns',
  maxSteps: 'max-steps',
  maxCost: 'max-cost',
}

/** The flags of the `dscode loop` that does a run. `names` has the flag of each option that is to be passed. */
export function loopFlags(
  { automationId, event, options }: { automationId?: string; event?: string; options: RunOptions },
  names: Record<string, string> = OPTION_FLAGS,
): string[] {
  const chosen = Object.entries(names).flatMap(([key, flag]) =>
    [options[key as keyof RunOptions] ?? []].flat().map(value => `--${flag}=${value}`),
  )
  const exec = {
    actor: automationId === undefined ? 'user' : `automation:${automationId}`,
    attachments: event === undefined ? [] : [{ source: 'event', text: event }],
  }
  return [...chosen, ...Object.entries(exec).map(([key, value]) => `--set=exec.${key}=${JSON.stringify(value)}`)]
}

/** They name things on the machine that submits, or would load code on the worker. */
const NOT_FOR_WORKERS = { patches: 'patch', addDirs: 'add-dir', publishPorts: 'publish-port' }
/** `auto-review` is left out, since it lets a model approve what the worker's flags do not. */
const WORKERS_PRESETS = ['read-only', 'ask', 'workspace-write']

/** The flags among these options that no worker takes. */
export function flagsUnfitForWorkers(options: RunOptions): string[] {
  const { permission = 'workspace-write', sandbox = 'auto' } = options
  const local = Object.entries(NOT_FOR_WORKERS).filter(([key]) => options[key as keyof typeof NOT_FOR_WORKERS]?.length)
  return [
    ...local.map(([, flag]) => `--${flag}`),
    ...(WORKERS_PRESETS.includes(permission) ? [] : [`--permission ${permission}`]),
    ...(sandbox === 'auto' ? [] : [`--sandbox ${sandbox}`]),
  ]
}
