/** The same for `filePath`, `file_path` and `File-Path`. In a flag such as `-A`, case is the meaning. */
function folded(name: string): string {
  return name.startsWith('-') ? name : name.replace(/(?<=[a-z])[-_ ](?=[a-z])/gi, '').toLowerCase()
}

/** The one of the names that `given` is, or is another spelling of. */
export function nameMeant(given: string, names: string[]): string | undefined {
  if (names.includes(given)) return given
  const wanted = folded(given)
  const alike = new Set(names.filter(name => folded(name) === wanted))
  return alike.size === 1 ? [...alike][0] : undefined
}
