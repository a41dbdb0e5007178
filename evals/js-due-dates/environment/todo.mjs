import { formatList } from './format.mjs'
import { load, save } from './store.mjs'

const [command, ...words] = process.argv.slice(2)
const items = load()

if (command === 'add') {
  save([...items, { id: Math.max(0, ...items.map(item => item.id)) + 1, title: words.join(' '), done: false }])
} else if (command === 'done') {
  save(items.map(item => (item.id === Number(words[0]) ? { ...item, done: true } : item)))
} else if (command === 'list') {
  process.stdout.write(formatList(items))
} else {
  console.error('Usage: todo add TITLE | done ID | list')
  process.exitCode = 2
}
