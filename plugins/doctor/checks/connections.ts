import type { ConnectionSummary } from '../../providers/api.ts'
import type { Check, Finding } from '../check.ts'

export const connections: Check = async ({ start, online }) => {
  await start('config')
  const providers = await start('providers')
  const listed = await providers.list()
  const findings = listed.map(keyFinding)
  const main = listed.find(({ isDefault }) => isDefault)
  if (!main) findings.push({ status: 'error', message: 'No connection is the default.', fix: 'Run "dscode init".' })
  else if (online && main.key !== 'missing') {
    const { ok, message } = await providers.test({ id: main.id })
    const fix = `Check its address and key, and correct them with "dscode provider set ${main.id}".`
    findings.push(ok ? { status: 'ok', message } : { status: 'error', message, fix })
  }
  return findings
}

function keyFinding({ id, key, keyVariable, isDefault }: ConnectionSummary): Finding {
  const name = isDefault ? `${id} (the default)` : id
  if (key === 'not-needed') return { status: 'ok', message: `${name} needs no key.` }
  if (key !== 'missing') return { status: 'ok', message: `${name} has a key (${key}).` }
  const fix = `${keyVariable ? `Set ${keyVariable}, or run` : 'Run'} "dscode provider set ${id} --api-key".`
  return { status: isDefault ? 'error' : 'warning', message: `${name} has no key.`, fix }
}
