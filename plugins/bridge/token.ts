import { randomBytes } from 'node:crypto'
import { join } from 'node:path'
import { DscodeError } from '../../lib/errors.ts'
import { updateFile } from '../../lib/update-file.ts'
import type { Secrets } from '../secrets/api.ts'

/** The home's token, made on first use. The file's name keeps it out of backups. */
export async function loadToken({ home, secrets }: { home: string; secrets: Secrets }): Promise<string> {
  const file = join(home, 'credentials-bridge')
  let token = ''
  await updateFile({
    home,
    file,
    mode: 0o600,
    change(text) {
      token = text.trim() || randomBytes(32).toString('base64url')
      return `${token}\n`
    },
  })
  if (!/^[!-~]{16,}$/.test(token)) {
    const hint = 'Delete it to have a new one made.'
    throw new DscodeError('BRIDGE_TOKEN', { message: `${file} does not hold a usable token.`, hint })
  }
  secrets.add({ value: token })
  return token
}
