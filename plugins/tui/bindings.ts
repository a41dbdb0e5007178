// Which keys do what. The config is checked against this at each start, so it imports nothing of the terminal's.
import * as z from 'zod'

export const DEFAULT_KEYS = {
  send: ['enter'],
  newLine: ['ctrl+j', 'shift+enter'],
  stop: ['escape'],
  interrupt: ['ctrl+c'],
  leave: ['ctrl+d'],
  plan: ['shift+tab'],
  background: ['ctrl+b'],
  search: ['ctrl+r'],
  pasteImage: ['ctrl+v'],
  editor: ['ctrl+g'],
  detail: ['ctrl+o'],
  suspend: ['ctrl+z'],
  redraw: ['ctrl+l'],
}

export type KeyAction = keyof typeof DEFAULT_KEYS
export type Bindings = Record<KeyAction, string[]>

const NAMED = 'escape|enter|tab|backspace|delete|insert|home|end|pageup|pagedown|up|down|left|right|f([1-9]|1[0-2])'
/** A letter with no more than Shift could not be typed any more. */
const KEY = new RegExp(
  `^(((ctrl|alt|shift|super)\\+)*(${NAMED})|(shift\\+)?(ctrl|alt|super)\\+((ctrl|alt|shift|super)\\+)*(space|[!-~]))$`,
)
const KEY_FORM = 'must be a key such as ctrl+r, alt+enter, shift+tab or f2'

const spelled = (key: string): string =>
  key
    .toLowerCase()
    .replace(/\s/g, '')
    .replace(/esc$/, 'escape')
    .replace(/return$/, 'enter')
const key = z.string().transform(spelled).pipe(z.string().regex(KEY, KEY_FORM))

export const keysConfig = z
  .partialRecord(
    z.enum(Object.keys(DEFAULT_KEYS) as KeyAction[]),
    z.union([z.array(key), key.transform(one => [one])], KEY_FORM),
  )
  .superRefine((chosen, context) => {
    const all = Object.values(chosen).flat()
    const twice = all.find((each, at) => all.indexOf(each) < at)
    if (twice) context.addIssue(`gives ${twice} two meanings`)
    else if (bindingsOf(chosen).send.length === 0) context.addIssue('leaves no key for send')
  })

/** A key that the user has given to one action is taken from any other that has it by default. */
export function bindingsOf(chosen: Partial<Bindings>): Bindings {
  const taken = Object.values(chosen).flat()
  const defaults = Object.entries(DEFAULT_KEYS).map(([action, keys]) => [
    action,
    keys.filter(each => !taken.includes(each)),
  ])
  return { ...Object.fromEntries(defaults), ...chosen }
}

/** As a hint shows them. */
export function nameOfKeys(keys: string[]): string {
  return keys.join(', ').replace('escape', 'esc') || '(no key)'
}
