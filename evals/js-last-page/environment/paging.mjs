export function pageCount(total, size) {
  return Math.floor(total / size)
}

/** The items of one page. Pages count from 1. */
export function pageOf(items, page, size) {
  return items.slice((page - 1) * size, page * size)
}
