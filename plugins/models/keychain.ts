import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { codeOf, DscodeError } from '../../lib/errors.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import { asRecord, asText } from './json.ts'

const SERVICE = 'dscode'
/** Long enough to type the password of a locked keychain. */
const TIMEOUT_MS = 60_000
const IS_MAC = process.platform === 'darwin'
const PROGRAM = IS_MAC ? '/usr/bin/security' : 'secret-tool'

const item = (account: string): string[] =>
  IS_MAC ? ['-s', SERVICE, '-a', account] : ['service', SERVICE, 'account', account]

export async function readKeychain(account: string, id: string): Promise<string> {
  const args = IS_MAC ? ['find-generic-password', '-w'] : ['lookup']
  return (await run([...args, ...item(account)], `Unlock it, or run "dscode provider set ${id} --api-key".`)).trim()
}

/** The key goes by stdin, since anyone on the machine can read a process's arguments. */
export async function writeKeychain(account: string, key: string): Promise<void> {
  const hint = 'Nothing was saved. Unlock it, or leave out --keychain.'
  const hex = Buffer.from(key).toString('hex')
  if (IS_MAC) await run(['-i'], hint, `add-generic-password ${item(account).join(' ')} -X ${hex}\n`)
  else await run(['store', `--label=${SERVICE} ${account}`, ...item(account)], hint, key)
}

export async function clearKeychain(account: string): Promise<void> {
  const hint = `Delete the old entry "${account}" from it yourself.`
  await run([IS_MAC ? 'delete-generic-password' : 'clear', ...item(account)], hint)
}

async function run(args: string[], hint: string, input = ''): Promise<string> {
  const running = promisify(execFile)(PROGRAM, args, { timeout: TIMEOUT_MS })
  running.child.stdin?.on('error', () => {}).end(input)
  try {
    return (await running).stdout
  } catch (error) {
    const said = oneLine(asText(asRecord(error).stderr), 200) || 'it is locked, or has no such entry'
    const reason = codeOf(error) === 'ENOENT' ? `${PROGRAM} is not installed; Debian has it in libsecret-tools` : said
    throw new DscodeError('KEYCHAIN', { message: `The system keychain failed (${reason}).`, hint })
  }
}
