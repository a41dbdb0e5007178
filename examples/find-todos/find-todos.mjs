import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'

export default {
  needs: ['tools'],
  setup({ tools }) {
    tools.add({
      name: 'find_todos',
      description: 'List the TODO lines of a file.',
      parameters: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
      describe: ({ path }, { cwd }) => ({ effect: 'read', summary: path, reads: [resolve(cwd, path)] }),
      run({ path }, { cwd }) {
        const lines = readFileSync(resolve(cwd, path), 'utf8').split('\n')
        const rows = lines.flatMap((line, index) => (line.includes('TODO') ? [[index + 1, line.trim()]] : []))
        const links = rows.flatMap(([, text]) => text.match(/https:\/\/\S+/g) ?? []).map(url => ({ url }))
        return {
          // The model gets the output, and people the view.
          output: rows.map(row => row.join(': ')).join('\n'),
          view: [
            { type: 'text', text: `${rows.length} left in ${path}` },
            { type: 'table', columns: ['Line', 'Text'], rows },
            { type: 'links', links },
          ],
        }
      },
    })
  },
}
