import { appendFileSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

export default {
  needs: ['subcommands', 'doctor'],
  setup({ host, subcommands, doctor }) {
    const file = join(host.home, 'notes.txt')
    const notes = () => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [])

    subcommands.add({
      name: 'notes',
      run({ args }) {
        if (args.length > 0) appendFileSync(file, `${args.join(' ')}\n`)
        const rows = notes().map((note, index) => [index + 1, note])
        return { view: [{ type: 'table', columns: ['No.', 'Note'], rows }], json: notes() }
      },
    })
    doctor.add({
      name: 'notes',
      run: () =>
        notes().length > 0
          ? { status: 'ok', message: `${file} holds ${notes().length}.` }
          : { status: 'warning', message: 'There are no notes.', fix: 'Run "dscode notes TEXT".' },
    })
  },
}
