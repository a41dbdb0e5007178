import { spawn } from 'node:child_process'

/** Asks the terminal to copy, which works over SSH, and also the desktop, since some terminals refuse. */
export function copyToClipboard(text: string): void {
  process.stdout.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`)
  const [program, ...args] = clipboardCommand()
  if (!program) return
  const child = spawn(program, args, { stdio: ['pipe', 'ignore', 'ignore'] }).on('error', () => {})
  child.stdin.on('error', () => {}).end(text)
}

function clipboardCommand(): string[] {
  const { TMUX, WAYLAND_DISPLAY, DISPLAY } = process.env
  if (process.platform === 'darwin') return ['pbcopy']
  if (WAYLAND_DISPLAY) return ['wl-copy']
  if (TMUX) return ['tmux', 'load-buffer', '-w', '-']
  return DISPLAY ? ['xclip', '-selection', 'clipboard'] : []
}
