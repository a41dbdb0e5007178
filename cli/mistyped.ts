/** Shorter words are too often one letter from a command by chance. */
const MIN_LENGTH = 4

/** The command that `word` misses by one slip: a letter added, dropped or changed, or two swapped. */
export function commandMeant(word: string, names: readonly string[]): string | undefined {
  if (names.includes(word) || !/^[a-z]+$/.test(word)) return undefined
  return names.find(name => name.length >= MIN_LENGTH && isOneSlipApart(word, name))
}

/** Whether what follows such a word reads as the rest of a prompt, as in "provide a summary" or "look at this". */
export function isSentence(rest: readonly string[], subcommands: readonly string[]): boolean {
  const [first, second] = rest
  if (first === undefined || second === undefined || subcommands.includes(first)) return false
  return !first.startsWith('-') && !second.startsWith('-')
}

function isOneSlipApart(word: string, name: string): boolean {
  let same = 0
  while (same < word.length && word[same] === name[same]) same++
  const [a, b] = [word.slice(same), name.slice(same)]
  const swapped = `${a[1]}${a[0]}${a.slice(2)}`
  return a.slice(1) === b || a === b.slice(1) || a.slice(1) === b.slice(1) || swapped === b
}
