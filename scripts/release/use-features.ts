// Uses each feature that has a table or an event type of its own, so that a release's database holds some of each.
import { calls, type ScriptStep, says } from '../../sdk/scripted-model.ts'
import { dscode, git, UNATTENDED, write } from './fixture.ts'

export const TABLES = [
  'eval_trials',
  'mcp_failures',
  'review_accepted',
  'review_files',
  'review_texts',
  'review_unreviewed',
  'unused_parts',
]
export const EVENT_TYPES = [
  'attempts',
  'files.unrecorded',
  'limit.near',
  'plan.waiting',
  'question.answered',
  'question.asked',
  'run.commands',
  'shell.jobs',
  'status.fields',
  'texts.unreviewed',
]

const PLUGIN = `export default {
  needs: ['tools', 'questions', 'status'],
  setup({ tools, questions, status }) {
    status.add({ label: 'Style' })
    async function run(_, { session }) {
      status.set({ session, label: 'Style', text: 'plain' })
      const question = { kind: 'one', title: 'Which style?', options: [{ label: 'Plain' }, { label: 'Formal' }] }
      return (await questions.ask({ session, question })).outcome
    }
    tools.add({ name: 'choose_style', description: 'Asks for a style.', effect: 'session', run })
  },
}`

const bash = (command: string): ScriptStep => calls('bash', { command })
const exec = (args: string[], ...steps: ScriptStep[]): Promise<unknown> =>
  dscode(['exec', ...UNATTENDED, ...args], [...steps, says('Done.')])

/** Runs that go side by side share one model, so it answers by what it was last told. */
const makesFile: ScriptStep = ({ request }) =>
  request.messages.at(-1)?.role === 'tool' ? says('Made.') : calls('write', { path: 'made.txt', content: 'Made.\n' })

export async function useFeatures(): Promise<void> {
  await git('init', '--quiet')
  await git('add', '.')
  await git('commit', '--quiet', '--message', 'Add the notes')
  await git('remote', 'add', 'origin', 'https://example.com/notes.git')
  await useSessions()
  await useAttemptsAndEvaluation()
  await useReview()
  const queued = ['--workspace', '.', '--prompt', 'Tidy.', '--schedule', 'manual', '--queue', 'default']
  await dscode(['automation', 'create', 'queued', ...queued])
  write('../home/mcp.json', JSON.stringify({ mcpServers: { broken: { command: 'false', autoApprove: [] } } }))
  // It exits with 1, having stored the failure.
  await dscode(['mcp', 'test', 'broken']).catch(() => {})
}

async function useSessions(): Promise<void> {
  write('../style.mjs', PLUGIN)
  write('../style.yml', '- insert: [{ id: style, name: ./style.mjs }]')
  write('.claude/settings.json', JSON.stringify({ statusLine: { type: 'command', command: 'true' } }))
  await dscode(['trust', 'add', '--yes'])
  const job = calls('bash', { command: 'sleep 300', background: true })
  await exec(['--patch', '../style.yml', '--max-steps', '3', 'Choose a style.'], calls('choose_style', {}), job)
  await exec(['/run cat notes.txt'])
  await exec(['--plan', 'Plan a second page.'])
  await exec(['--set', 'rewind.maxTotalBytes=1', 'Add a draft.'], bash('echo Draft. > draft.txt'))
}

async function useAttemptsAndEvaluation(): Promise<void> {
  const attempts = ['--attempts', '2', '--max-turns', '1', '--test-cmd', 'test -e made.txt']
  await dscode(['loop', ...UNATTENDED, ...attempts, 'Make a file.'], makesFile)
  write('../tasks/make/instruction.md', 'Make a file.\n')
  write('../tasks/make/environment/notes.txt', 'Nothing yet.\n')
  write('../tasks/make/tests/test.sh', 'test -e made.txt\n')
  await dscode(['eval', '../tasks'], makesFile)
}

/** Leaves one text accepted, and a later one waiting. */
async function useReview(): Promise<void> {
  write('add-rule.sh', 'echo "$1" >> AGENTS.md\n')
  await exec(['Add a rule.'], bash('sh add-rule.sh "Be brief."'))
  await dscode(['trust', 'add', '--yes'])
  await exec(['Add another.'], bash('sh add-rule.sh "Be kind."'))
}
