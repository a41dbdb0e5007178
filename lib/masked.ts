/** A JSON copy of the value, with every string in it masked. */
export function masked<Value>(value: Value, secrets: { mask(text: string): string }): Value {
  return JSON.parse(JSON.stringify(value, (_, part) => (typeof part === 'string' ? secrets.mask(part) : part)))
}
