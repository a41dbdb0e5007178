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
