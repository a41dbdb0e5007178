export async function mapLimit(items, limit, work) {
  if (!Number.isInteger(limit) || limit < 1) throw new RangeError('The limit must be a positive whole number.')
  const results = []
  const errors = []
  let next = 0
  async function worker() {
    while (next < items.length && errors.length === 0) {
      const index = next++
      try {
        results[index] = await work(items[index], index)
      } catch (error) {
        errors.push(error)
      }
    }
  }
  await Promise.all(Array.from({ length: Math.min(limit, items.length) }, worker))
  if (errors.length > 0) throw errors[0]
  return results
}
