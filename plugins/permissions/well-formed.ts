import { isAbsolute } from 'node:path'
import { usageError } from '../../lib/errors.ts'
import type { SettingChanges } from '../sessions/api.ts'
import { isPreset, PRESETS } from './presets.ts'
import { EXACT_HOST, EXACT_HOST_FORM, HOST, HOST_FORM, RULE, RULE_FORM, VARIABLE, VARIABLE_FORM } from './rule.ts'

const LISTS = [
  { key: 'allow', flag: '--allow', accepts: (text: string) => RULE.test(text), form: RULE_FORM },
  { key: 'deny', flag: '--deny', accepts: (text: string) => RULE.test(text), form: RULE_FORM },
  { key: 'ask', flag: '--ask', accepts: (text: string) => RULE.test(text), form: RULE_FORM },
  { key: 'allowHosts', flag: '--allow-host', accepts: (text: string) => HOST.test(text), form: HOST_FORM },
  {
    key: 'allowPrivateHosts',
    flag: '--allow-private-host',
    accepts: (text: string) => HOST.test(text) && EXACT_HOST.test(text),
    form: EXACT_HOST_FORM,
  },
  { key: 'passEnv', flag: '--pass-env', accepts: (text: string) => VARIABLE.test(text), form: VARIABLE_FORM },
  { key: 'addDirs', flag: '--add-dir', accepts: isAbsolute, form: 'an absolute path' },
] as const

export function requireWellFormed(changes: SettingChanges): void {
  if (changes.permission != null && !isPreset(changes.permission)) {
    const hint = `Choose one of ${PRESETS.join(', ')}.`
    throw usageError(`There is no preset "${changes.permission}".`, hint)
  }
  for (const { key, flag, accepts, form } of LISTS) {
    const items: unknown = changes[key] ?? []
    if (!Array.isArray(items)) throw usageError(`The setting ${key} must be a list.`)
    const bad: unknown = items.find(item => typeof item !== 'string' || !accepts(item))
    if (bad === undefined) continue
    // What follows NAME= is likely the very secret.
    const shown = key === 'passEnv' ? String(bad).replace(/=.*/s, '=…') : bad
    throw usageError(`${flag} takes ${form}, not "${shown}".`)
  }
}
