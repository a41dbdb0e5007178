import { formatList } from './format.mjs'
import { load, save } from './store.mjs'

const [command, ...words] = process.argv.slice(2)
const items = load()

function fail(message) {
  console.error(message)
  process.exit(2)
}

function takeDue() {
  if (!words.includes('--due')) return undefined
  const [, due = ''] = words.splice(words.indexOf('--due'), 2)
  if (new Date(`${due}T00:00Z`).toJSON()?.slice(0, 10) !== due) fail('--due needs a date, as YYYY-MM-DD.')
  return due
}

if (command === 'add') {
  const due = takeDue()
  save([...items, { id: Math.max(0, ...items.map(item => item.id)) + 1, title: words.join(' '), done: false, due }])
} else if (command === 'done') {
  save(items.map(item => (item.id === Number(words[0]) ? { ...item, done: true } : item)))
} else if (command === 'list') {
  process.stdout.write(formatList(items))
} else {
  fail('Usage: todo add TITLE [--due DATE] | done ID | list')
}
