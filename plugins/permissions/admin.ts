import type { AdminContext } from '../../kit/command-api.ts'
import { DscodeError, usageError } from '../../lib/errors.ts'
import { Grants } from './grants.ts'

export function list({ services, host, print }: AdminContext<Record<never, never>, 'store'>): void {
  const grants = new Grants(services.store, host.workspace).ofProject()
  print({ json: grants, text: grants.map(({ rule }) => rule).join('\n') || `No grants in ${host.workspace}.` })
}

export function revoke(context: AdminContext<{ all: { type: 'boolean' } }, 'store'>): void {
  const { services, host, args, positional, print } = context
  const named = positional('rule')
  if (Boolean(named) === Boolean(args.all)) {
    throw usageError('Give either a rule or --all.', 'See: dscode permissions list')
  }
  const grants = new Grants(services.store, host.workspace)
  const revoked = (named ? [named] : grants.ofProject().map(({ rule }) => rule)).filter(rule => grants.revoke(rule))
  if (named && revoked.length === 0) {
    const hint = 'Write it as `dscode permissions list` shows it, in quotes.'
    throw new DscodeError('GRANT_UNKNOWN', { message: `${host.workspace} has no grant ${named}.`, hint })
  }
  print({ json: { revoked }, text: revoked.map(rule => `Revoked ${rule}`).join('\n') || 'There were no grants.' })
}
