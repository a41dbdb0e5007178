import { existsSync, readFileSync, writeFileSync } from 'node:fs'

const FILE = 'todo.json'

export function load() {
  const stored = existsSync(FILE) ? JSON.parse(readFileSync(FILE, 'utf8')) : []
  return stored.map(({ id, title, done = false }) => ({ id, title, done }))
}

export function save(items) {
  writeFileSync(FILE, JSON.stringify(items, null, 2))
}
