// Parsing JSON forgets how a number was written, which matters where that changes what it says.

const respelt = new WeakSet<object>()

/** Notes what became of the numbers in `json`. Returns the fault if one has lost digits. */
export function checkNumbers(json: string, parsed: object): Error | undefined {
  const withoutStrings = json.replace(/\\./gs, '').replace(/"[^"]*"/g, '')
  const written = withoutStrings.match(/-?\d[\d.eE+-]*/g) ?? []
  const changed = written.filter(digits => String(Number(digits)) !== digits)
  if (changed.length > 0) respelt.add(parsed)
  const rounded = changed.find(digits => /^-?\d{16,}$/.test(digits))
  if (!rounded) return undefined
  return new Error(
    `The number ${rounded.slice(0, 40)} is too long to keep exactly, so nothing ran. Send it as a string.`,
  )
}

/** Some number in these arguments would not give back its own text, as `1.0` would not. */
export function hasRespeltNumber(args: object): boolean {
  return respelt.has(args)
}
