import { extname } from 'node:path'

type Files = Record<string, string | Buffer | undefined>

function under(folder: string, files: Files) {
  const present = Object.entries(files).filter(([, content]) => content !== undefined)
  return Object.fromEntries(present.map(([path, content]) => [`${folder}/${path}`, content]))
}

/** The files of a sound task, with some replaced. Undefined leaves one out. */
export function task(folder: string, files: Files = {}) {
  return under(folder, {
    'instruction.md': 'Write 42 to the file "answer".\n',
    'environment/answer': '0\n',
    'tests/test.sh': 'grep -qx 42 answer\n',
    'solution/solve.sh': 'echo 42 >answer\n',
    ...files,
  })
}

interface Exercise {
  solution: [path: string, text: string]
  test: [path: string, text: string]
  example: string
  files?: Files
}

/** An exercise named `two`, in the layout of Aider's. */
export function exercise(language: string, { solution, test, example, files }: Exercise) {
  const examplePath = `.meta/example${extname(solution[0])}`
  return under(`${language}/exercises/practice/two`, {
    '.docs/instructions.md': 'Return two.\n',
    '.meta/config.json': JSON.stringify({
      files: { solution: [solution[0]], test: [test[0]], example: [examplePath] },
    }),
    [examplePath]: example,
    ...Object.fromEntries([solution, test]),
    ...files,
  })
}
