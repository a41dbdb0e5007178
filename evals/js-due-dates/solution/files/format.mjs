const timeOf = item => (item.due ? Date.parse(item.due) : Number.MAX_SAFE_INTEGER)

/** One line for each item that is not done. */
export function formatList(items) {
  return items
    .filter(item => !item.done)
    .sort((one, other) => timeOf(one) - timeOf(other) || one.id - other.id)
    .map(item => `${item.id}. ${item.title}${item.due ? ` (due ${item.due})` : ''}\n`)
    .join('')
}
