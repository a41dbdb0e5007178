import { flagsUnfitForWorkers } from '../../../kit/run-options.ts'
import { usageError } from '../../../lib/errors.ts'
import { oneLine } from '../../../lib/terminal-text.ts'
import { counted } from '../../../lib/words.ts'
import type { JobOptions, QueuedJob } from '../api.ts'
import { JOB_FLAGS, parseRequest } from '../request.ts'
import { type Context, checkoutOf, warn, warnIfUnattended } from './context.ts'
import type { Loop, submitFlags } from './flags.ts'
import { localTarget } from './local-target.ts'
import { portableUrl } from './repo-url.ts'
import { keyOf, readRepos, type Target } from './repos-file.ts'
import { waitFor } from './wait.ts'
import { commandFor, idOf } from './wording.ts'

type Submitting = Context<typeof submitFlags, 'processes'>

export async function submit(context: Submitting, loop: Loop): Promise<number> {
  const { args, services, print } = context
  const { goal: words = [], rest = [] } = args as { goal?: string[]; rest?: string[] }
  const goal = [words, rest].flat().join(' ')
  if (!goal.trim()) throw usageError('A job needs a goal.', 'Give it in quotes, after the flags.')
  const options = optionsFrom(args, loop)
  const key = args['request-id']
  const submissions = (await targetsOf(context)).map(target => ({
    request: parseRequest({ ...target, goal, options, push: args.push }),
    // Not by its place in the file, which may be sorted or added to before the command is given again.
    requestId: key && args.repos ? `${key} for ${keyOf(target).trim()}` : key,
  }))
  const queue = await services.queue.open(args.queue)
  const jobs = await queue.submit(submissions)
  const receipt = receiptOf(jobs)
  if (args.wait) process.stderr.write(`${receipt}\n`)
  else print({ json: { jobs }, text: receipt })
  if (jobs.some(({ status }) => status === 'queued')) await warnIfUnattended(queue)
  if (!args.wait) return 0
  const waited = await waitFor(context, queue, jobs)
  print({ json: { jobs: waited.jobs }, text: waited.text })
  return waited.exitCode
}

function optionsFrom(args: Record<string, unknown>, { groups }: Loop): JobOptions {
  const asTyped = Object.entries(JOB_FLAGS).map(([key, flag]) => [key, args[flag]])
  // These check the rules, and resolve aliases.
  const settings = groups.flatMap(group => Object.entries(group.apply(args).settings ?? {}))
  const given = [...asTyped, ...settings.filter(([key]) => key in JOB_FLAGS)].filter(([, value]) => value !== undefined)
  const options: JobOptions = Object.fromEntries(given)
  const unfit = flagsUnfitForWorkers(options)
  if (unfit.length === 0) return options
  throw usageError(`A job cannot have ${unfit.join(' or ')}: a worker runs it on its own machine, and in its sandbox.`)
}

async function targetsOf(context: Submitting): Promise<Target[]> {
  const { args, host } = context
  const { repo, repos, commit } = args
  if (repo && repos) throw usageError('--repo and --repos cannot go together.', 'Add that URL to the file.')
  if (repos) return readRepos(repos, { commit, warn })
  if (repo) return [{ repo: portableUrl(repo), commit }]
  const checkout = checkoutOf(context, 'Run this in a clone, or name a repository with --repo URL.')
  return [await localTarget(checkout, { workspace: host.workspace, ref: commit, warn })]
}

function receiptOf(jobs: (QueuedJob & { isNew: boolean })[]): string {
  const lines = jobs.map(job => {
    const { repo, commit, folder } = job.request ?? {}
    const place = [
      repo,
      commit && `at ${commit.replace(/^([\da-f]{12})[\da-f]{28,}$/, '$1')}`,
      folder && `in ${folder}`,
    ]
    return `${idOf(job)}  ${job.status}  ${oneLine(place.filter(Boolean).join(' '), 300)}`
  })
  const fresh = jobs.filter(({ isNew }) => isNew).length
  const known = fresh < jobs.length ? `; ${jobs.length - fresh} had been submitted under that request id` : ''
  const [first] = jobs
  const next = first && jobs.length === 1 ? ` To follow it: ${commandFor('watch', first)}` : ''
  return [...lines, `Submitted ${counted(fresh, 'job')}${known}.${next}`].join('\n')
}
