// The codes with which a terminal gets its user's attention.
import { oneLine, plainText } from '../../../lib/terminal-text.ts'

const BELL = '\x07'
const END = '\x1b\\'

const safe = (text: string): string => oneLine(plainText(text), 120)

export function titleCode(title: string): string {
  return `\x1b]2;${safe(title)}${BELL}`
}

/** A bell, and a notice on the desktop in the one protocol that this terminal knows best. */
export function noticeCode(text: string, env = process.env): string {
  const code = desktopNotice(safe(text), env)
  // tmux hands on only what is wrapped for it, and only with `allow-passthrough`.
  return BELL + (env.TMUX ? `\x1bPtmux;${code.replaceAll('\x1b', '\x1b\x1b')}${END}` : code)
}

function desktopNotice(
  text: string,
  { TERM = '', KITTY_WINDOW_ID, VTE_VERSION, KONSOLE_VERSION }: NodeJS.ProcessEnv,
): string {
  if (KITTY_WINDOW_ID || TERM.includes('kitty')) return `\x1b]99;;dscode: ${text}${END}`
  if (VTE_VERSION || KONSOLE_VERSION || /^(foot|rxvt)/.test(TERM))
    return `\x1b]777;notify;dscode;${text.replaceAll(';', ',')}${END}`
  return `\x1b]9;dscode: ${text}${END}`
}
