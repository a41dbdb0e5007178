import { TerminalOutput } from '../lib/terminal-output.ts'
import type { Masker } from '../plugins/secrets/api.ts'

/** Output as a terminal would show it. Masking comes after that, since colour codes can stand in the middle of a secret. */
export function collapsing(masker: Masker): Masker {
  const terminal = new TerminalOutput()
  return {
    push: text => masker.push(terminal.push(text)),
    flush: () => masker.push(terminal.flush()) + masker.flush(),
  }
}
