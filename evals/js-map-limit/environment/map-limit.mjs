export async function mapLimit(items, limit, work) {
  return Promise.all(items.map((item, index) => work(item, index)))
}
