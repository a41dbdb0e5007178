import { mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { marked } from 'marked'
import { expect, type TestContext } from 'vitest'
import type { ScriptStep } from '../../sdk/scripted-model.ts'
import { endHostsAfterTest } from '../support/hosts.ts'
import { requireProgram } from '../support/programs.ts'
import { BIN, ROOT } from '../support/project.ts'
import { desk } from '../tui/support.ts'

/** The code blocks of a page, in order, under the heading of their section. */
export function blocksOf(page: string) {
  const sections = new Map<string, string[]>()
  let heading = ''
  marked.walkTokens(marked.lexer(readFileSync(join(ROOT, 'docs', page), 'utf8')), token => {
    if (token.type === 'heading') heading = token.text
    if (token.type === 'code') sections.set(heading, [...(sections.get(heading) ?? []), token.text])
  })
  return sections
}

const FINISHED = '[the block has finished]'
/** One shell runs every block, so variables and the folder carry over. It ends at the first command that fails. */
const SHELL = `exec bash -e -o pipefail -c 'while read -r block; do . "$block"; echo "${FINISHED}"; done'`

/** Someone at a terminal, with `dscode` on PATH and a new home, who takes `blocks` one after another. */
export async function reader(context: TestContext, blocks: string[], env: Record<string, string | undefined> = {}) {
  requireProgram(context, 'bwrap')
  const script: ScriptStep[] = []
  const place = await desk(context, script)
  endHostsAfterTest(place)
  const bin = join(place.root, 'bin')
  mkdirSync(bin)
  symlinkSync(BIN, join(bin, 'dscode'))
  place.write(join(place.userHome, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n')
  const PATH = [bin, dirname(process.execPath), process.env.PATH].join(delimiter)
  const terminal = place.open([], {
    shell: SHELL,
    columns: 120,
    rows: 50,
    env: { PATH, npm_config_update_notifier: 'false', ...env },
  })
  const failure = terminal.exited.then(code => new Error(`The shell exited with ${code}:\n${terminal.text()}`))

  const next = () => blocks.shift() ?? expect.unreachable('The page has fewer blocks than the test takes.')

  function start(commands = next()) {
    terminal.emulator.reset()
    terminal.type(`${place.write('../block.sh', `${commands}\n`)}\r`)
  }

  async function finished() {
    const error = await Promise.race([terminal.shows(FINISHED), failure])
    if (error) throw error
    return terminal.text()
  }

  const inSample = (path: string) => join(place.userHome, 'dscode-sample', path)
  return {
    place,
    terminal,
    next,
    start,
    finished,
    /** Runs the page's next block, or commands of the test's own, and returns the screen. */
    run(commands = next()) {
      start(commands)
      return finished()
    },
    /** Types the next block into the TUI. */
    type: () => terminal.enter(next()),
    /** The next block is sample output, each line of which must be on the screen. */
    async see() {
      // A call that takes a second or more also shows how long.
      const patternOf = (line: string) =>
        line.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll(' · ', ' · (\\d+s · )?')
      for (const line of next().split('\n')) await terminal.shows(new RegExp(patternOf(line)))
    },
    /** Passes over the next block, which must begin with these words. */
    except(name: string) {
      expect(next().slice(0, name.length)).toBe(name)
    },
    modelWill: (...steps: ScriptStep[]) => void script.push(...steps),
    lastRequest: () => JSON.stringify(place.model.requests.at(-1)),
    read: (path: string) => place.read(inSample(path)),
    exists: (path: string) => place.exists(inSample(path)),
  }
}

export type Reader = Awaited<ReturnType<typeof reader>>
