import { usageError } from '../../lib/errors.ts'
import type { CommandResult } from '../commands/api.ts'
import { type Jobs, nameOf, statusOf, stopped } from './jobs.ts'

/** `/jobs` picks a job, `/jobs 2` shows it, and `/jobs stop 2` ends it. */
export async function runJobs(jobs: Jobs, args: string, mask: (text: string) => string): Promise<CommandResult> {
  const [, verb, id] = /^(?:(stop|show)\s+)?(\d+)$/.exec(args) ?? []
  if (!args) return picker(jobs)
  if (!id) throw usageError(`"${args}" is not understood.`, 'Write /jobs, /jobs ID or /jobs stop ID.')
  const job = jobs.get(Number(id))
  if (verb === 'stop') {
    if (job.outcome) return { text: `${nameOf(job)} had ended already: ${statusOf(job)}.` }
    job.isStoppedByUser = true
    await stopped(job)
    return {}
  }
  const text = `${nameOf(job)}: ${statusOf(job)}\n\n${mask(job.peek()).trimEnd() || 'It has printed nothing.'}`
  if (job.outcome || verb) return { text }
  const choices = [
    { label: 'Leave it running', line: `/jobs show ${job.id}` },
    { label: 'Stop it', line: `/jobs stop ${job.id}` },
  ]
  return { text, choices }
}

function picker(jobs: Jobs): CommandResult {
  const choices = jobs.all
    .reverse()
    .map(job => ({ label: `${job.id}: ${job.label}`, description: statusOf(job), line: `/jobs ${job.id}` }))
  return choices.length > 0 ? { text: 'Which job?', choices } : { text: 'This session has no jobs.' }
}

export function sendToBackground(jobs: Jobs): CommandResult {
  if (jobs.inForeground.size === 0) return { text: 'No command of the model is running.' }
  if (jobs.isFull) throw usageError('Too many jobs are running already.', 'Stop one with /jobs.')
  for (const detach of jobs.inForeground) detach()
  return {}
}
