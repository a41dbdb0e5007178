/** One line for each item that is not done. */
export function formatList(items) {
  return items
    .filter(item => !item.done)
    .map(item => `${item.id}. ${item.title}\n`)
    .join('')
}
