import { DscodeError } from '../../lib/errors.ts'
import { codexEnvironment, runCodex } from './codex.ts'
import { codexHome, writeCodexHome } from './codex-home.ts'
import type { Parts } from './parts.ts'
import { PROFILE_NAMES, PROFILES } from './profiles.ts'

const CHECK_MS = 60_000

/** Writes the files, and has Codex build a prompt from each profile, which asks no model. */
export async function configure(parts: Parts): Promise<{ codexHome: string; files: string[]; text: string }> {
  const env = await codexEnvironment(parts)
  const [folder, files] = [codexHome(parts), writeCodexHome(parts)]
  for (const name of PROFILE_NAMES) {
    const args = ['--profile', name, 'debug', 'prompt-input']
    const fault = await runCodex(parts, { args, cwd: folder, env, signal: AbortSignal.timeout(CHECK_MS), onLine() {} })
    if (!fault) continue
    const hint = 'Check that "codex --version" is a recent one.'
    throw new DscodeError('CODEX_CONFIG', { message: `Codex refuses the profile ${name}. ${fault}`, hint })
  }
  const lines = Object.entries(PROFILES).map(
    ([name, { model, strictTools }]) => `  ${name.padEnd(18)}${model}${strictTools ? ', strict schemas' : ''}`,
  )
  const text = [`Codex accepts the model catalog and these profiles, in ${folder}:`, ...lines].join('\n')
  return { codexHome: folder, files, text }
}
