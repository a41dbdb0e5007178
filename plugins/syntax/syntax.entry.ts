import { parentPort } from 'node:worker_threads'
import { addedProblems, type Problem, wording } from '../../lib/problems.ts'
import type { Language } from './languages.ts'
import type { Job } from './thread.ts'

async function parse(language: Language, text: string, path: string): Promise<Problem[]> {
  switch (language) {
    case 'javascript':
    case 'typescript':
      return (await import('./parsers/script.ts'))[language](text, path)
    case 'python':
      return (await import('./parsers/python.ts')).python(text)
    case 'shell':
      return (await import('./parsers/shell.ts')).shell(text)
    case 'json':
    case 'jsonl':
    case 'yaml':
    case 'toml':
    case 'xml':
      return (await import('./parsers/data.ts'))[language](text, path)
    default:
      return (await import('./parsers/tree-sitter.ts')).treeSitter(text, language)
  }
}

async function newErrors({ path, language, before, after }: Job): Promise<Problem[]> {
  const problems = after.trim() ? await parse(language, after, path) : []
  if (problems.length === 0 || !before.trim()) return problems
  const old = await parse(language, before, path)
  const added = addedProblems({ text: before, problems: old }, { text: after, problems })
  // Where a parser gives up on a broken file shifts with any edit, so the same complaint elsewhere is nothing new.
  const count = (list: Problem[], problem: Problem): number =>
    list.filter(other => wording(other) === wording(problem)).length
  return added.slice(0, 100).filter(problem => count(problems, problem) > count(old, problem))
}

// A throw ends the thread, and the file then goes unchecked.
parentPort?.on('message', async (job: Job) => parentPort?.postMessage(await newErrors(job)))
