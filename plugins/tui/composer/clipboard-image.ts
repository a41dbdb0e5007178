import { execFile } from 'node:child_process'
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { imageType, requireImageSize } from '../../../kit/image.ts'
import { codeOf, DscodeError } from '../../../lib/errors.ts'
import { sha256 } from '../../../lib/hash.ts'
import { DAY_MS } from '../../../lib/time.ts'

/** A sent image is in the session's log. The file is needed only while a draft names it. */
const KEPT_DAYS = 7

/** Saves the clipboard's image, and returns its path. Undefined if it holds none. */
export async function saveClipboardImage(home: string): Promise<string | undefined> {
  const bytes = await clipboardBytes()
  const type = imageType(bytes)
  if (!type) return undefined
  requireImageSize("The clipboard's image", bytes.length)
  const folder = join(home, 'cache/clipboard')
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  for (const old of readdirSync(folder).map(name => join(folder, name))) {
    if (statSync(old).mtimeMs < Date.now() - KEPT_DAYS * DAY_MS) rmSync(old, { force: true })
  }
  const file = join(folder, `${sha256(bytes).slice(0, 8)}.${type.slice('image/'.length)}`)
  writeFileSync(file, bytes)
  return file
}

async function clipboardBytes(): Promise<Buffer> {
  const [program = '', ...args] = readerCommand()
  try {
    const { stdout } = await promisify(execFile)(program, args, {
      encoding: 'buffer',
      timeout: 5000,
      maxBuffer: 2 ** 27,
    })
    // AppleScript prints data as «data PNGf89504E47…».
    return program === 'osascript' ? Buffer.from(/PNGf(\w+)/.exec(String(stdout))?.[1] ?? '', 'hex') : stdout
  } catch (cause) {
    // Each of them fails when the clipboard has no image.
    if (codeOf(cause) !== 'ENOENT') return Buffer.alloc(0)
    throw unreadable(`Reading the clipboard needs ${program}, which is not installed.`)
  }
}

function readerCommand(): string[] {
  if (process.platform === 'darwin') return ['osascript', '-e', 'the clipboard as «class PNGf»']
  if (process.env.WAYLAND_DISPLAY) return ['wl-paste', '--no-newline', '--type', 'image/png']
  if (process.env.DISPLAY) return ['xclip', '-selection', 'clipboard', '-target', 'image/png', '-out']
  throw unreadable('There is no desktop here, as over SSH, so there is no clipboard to read.')
}

function unreadable(message: string): DscodeError {
  return new DscodeError('NO_CLIPBOARD', { message, hint: 'You can save the image, and attach it with @.' })
}
