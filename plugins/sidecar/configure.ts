import { columns } from '../../lib/columns.ts'
import { DscodeError } from '../../lib/errors.ts'
import { quote } from '../../lib/shell/quote.ts'
import { codexEnvironment, runCodex } from './codex.ts'
import { codexHome, TOKEN_VARIABLE, writeCodexHome } from './codex-home.ts'
import type { Dependencies } from './dependencies.ts'
import { DEFAULTS, PROFILE_NAMES, PROFILES } from './profiles.ts'

const CHECK_MS = 60_000

/** Writes the files, and has Codex build a prompt from each profile, which asks no model. */
export async function configure(deps: Dependencies): Promise<{ codexHome: string; files: string[]; text: string }> {
  const env = await codexEnvironment(deps)
  const [folder, files] = [codexHome(deps), writeCodexHome(deps)]
  for (const name of PROFILE_NAMES) {
    const args = ['--profile', name, 'debug', 'prompt-input']
    const fault = await runCodex(deps, { args, cwd: folder, env, signal: AbortSignal.timeout(CHECK_MS), onLine() {} })
    if (!fault) continue
    const hint = 'Check that "codex --version" is a recent one.'
    throw new DscodeError('CODEX_CONFIG', { message: `Codex refuses the profile ${name}. ${fault}`, hint })
  }
  const profiles = Object.entries(PROFILES).map(([name, { model, strictTools }]) => [
    `  ${name}`,
    strictTools ? `${model}, strict schemas` : model,
  ])
  const text = [
    `Codex accepts the model catalog and these profiles, in ${folder}:`,
    columns(profiles),
    'Your own Codex home is unchanged. To use one in Codex itself, start "dscode bridge" and run:',
    `  CODEX_HOME=${quote(folder)} ${TOKEN_VARIABLE}=$(dscode bridge token) codex -p ${DEFAULTS.profile}`,
  ].join('\n')
  return { codexHome: folder, files, text }
}
