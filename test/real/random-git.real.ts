import fc from 'fast-check'
import { expect, test } from 'vitest'
import { bash, requireSandbox } from '../sandbox/support.ts'
import { says } from '../support/project.ts'
import { DIRTY } from './repositories.ts'
import { compare, shell, twin } from './twins.ts'

const SEED = Number(process.env.SEED ?? 20_261_229)
const RUNS = Number(process.env.RUNS ?? 12)

const branch = fc.constantFrom('main', 'other', 'topic', 'new')
const revision = fc.oneof(branch, fc.constantFrom('v1', 'HEAD~1'))
const template = (parts: TemplateStringsArray, ...holes: fc.Arbitrary<string>[]) =>
  fc.tuple(...holes).map(values => String.raw({ raw: parts }, ...values))

/** `file` is what may be edited. No edit is plain, since a plain write to an agent file asks. */
function operation(file: fc.Arbitrary<string>) {
  const word = fc.constantFrom('x', 'y', 'z')
  return fc.oneof(
    { weight: 3, arbitrary: template`f=${file}; echo ${word} >> "$f"` },
    {
      weight: 3,
      arbitrary: template`git ${fc.constantFrom('switch', 'checkout', 'switch -C new', 'checkout -f')} ${branch}`,
    },
    {
      weight: 4,
      arbitrary: template`git ${fc.constantFrom('merge', 'rebase', 'rebase --autostash', 'cherry-pick', 'revert --no-edit', 'reset --hard', 'reset')} ${revision}`,
    },
    { weight: 2, arbitrary: template`git ${fc.constantFrom('stash', 'stash -u', 'stash pop', 'stash apply')}` },
    {
      weight: 2,
      arbitrary: template`git ${fc.constantFrom('add -A', 'commit -am Work', 'commit --amend -m Amended', 'clean -fd')}`,
    },
    template`git ${fc.constantFrom('merge', 'rebase', 'cherry-pick')} --abort`,
    template`git ${fc.constantFrom('rm -rf', 'restore', 'checkout other --', 'restore -s v1')} ${file}`,
    template`git branch ${fc.constantFrom('-u', '-m', '-f new')} ${branch}`,
  )
}

const sequences = (...files: string[]) =>
  fc
    .sample(fc.array(operation(fc.constantFrom(...files)), { minLength: 10, maxLength: 14 }), {
      seed: SEED,
      numRuns: RUNS,
    })
    .map(steps => ({ steps }))

test.for(sequences('AGENTS.md', 'a.js', '.claude/skills/ship/SKILL.md', 'packages/b/AGENTS.md'))(
  `random git operations end as they do outside (seed ${SEED}, run %#)`,
  async ({ steps }, context) => {
    requireSandbox(context)
    await compare({ setUp: DIRTY, steps, codes: 'any' })
  },
)

test.for(sequences('index.js', 'topic.js'))(
  `from a subfolder, each does all that it does outside, or nothing (seed ${SEED}, run %#)`,
  async ({ steps }, context) => {
    requireSandbox(context)
    const sequence = { setUp: `${DIRTY}; git stash -qu`, from: 'packages/a', steps }
    const [plain, confined] = await Promise.all([twin(sequence), twin(sequence)])
    // Through a script, so that each refusal comes from the sandbox, and no run of denials ends the turn.
    // Only a plain command may write git's config, though.
    const scripted = steps.map((step, index) =>
      bash(
        step.startsWith('git branch')
          ? step
          : `sh ${confined.here.write(`${confined.cwd}/../../.git/${index}.sh`, step)}`,
      ),
    )
    const states = []
    const script = [...scripted, says('Done.')].map(step => async () => {
      states.push(await confined.state())
      return step
    })
    const run = await confined.here.run(['exec', '--json', '--trust', 'Go.'], {
      script,
      cwd: confined.cwd,
      env: confined.env,
    })
    expect(run.toolResults).toHaveLength(steps.length)
    for (const [index, { output }] of run.toolResults.entries()) {
      if (!output.includes('did not run, so nothing changed')) await shell(steps[index], plain)
      else expect(output).toContain('--add-dir')
      expect(states[index + 1], `${steps.slice(0, index + 1).join('\n')}\n${output}`).toEqual(await plain.state())
    }
  },
)
