import type { Overlay } from '../host/overlay.ts'
import { DscodeError, messageOf } from '../lib/errors.ts'
import { isTooDeep, nestingError } from '../lib/nesting.ts'
import { parseShallowYaml } from '../lib/yaml.ts'
import { flagEntry } from './overlays.ts'

/** `--set ROW.KEY=VALUE`. The key may be a dotted path, and the value is read as YAML. */
export function setOverlay(assignments: readonly string[]): Overlay {
  return assignments.map(assignment => {
    const [, id, path, text] = /^([^.=]+)\.([^=]+)=(.*)$/s.exec(assignment) ?? []
    if (id === undefined || path === undefined || text === undefined) {
      const hint = 'Write ROW.KEY=VALUE, as in --set shell.timeoutSeconds=600.'
      throw new DscodeError('USAGE', { message: `--set cannot read "${assignment}".`, hint })
    }
    const source = `--set ${id}.${path}`
    const config = path.split('.').reduceRight((value, key) => ({ [key]: value }), parseValue(source, text))
    if (isTooDeep(config)) throw nestingError(`--set ${id}`)
    return flagEntry(source, id, config as Record<string, unknown>)
  })
}

export function parseValue(source: string, text: string): unknown {
  // Ordinary text may hold ": " or " #", which YAML would take for a mapping or a comment.
  if (text === '' || (/\s|^[^\w"'[{.~+-]/.test(text) && !/^["'[{]/.test(text))) return text
  const document = parseShallowYaml(text, source, { prettyErrors: false, logLevel: 'error' })
  try {
    if (document.errors[0]) throw document.errors[0]
    return document.toJS()
  } catch (cause) {
    const hint = 'Write a list as [a, b] and a mapping as {a: 1}, and put quotes around other text.'
    throw new DscodeError('USAGE', { message: `${source}: ${messageOf(cause)}.`, hint, cause })
  }
}
