import type {} from '../../processes/api.ts'
import type { Check } from '../check.ts'

export const caps: Check = async ({ start }) => {
  const caps = await (await start('processes')).caps?.()
  if (!caps) {
    const message = "This system lets dscode put no cap on a command's memory or processes."
    return [{ status: 'warning', message, fix: 'For unattended work, run dscode in a container with such limits.' }]
  }
  const ended = `A command is ended past ${caps.maxMemoryMb} MB of memory, or ${caps.maxProcesses} processes and threads.`
  const kernel =
    process.getuid?.() === 0
      ? 'The kernel refuses root no fork, so a very fast fork loop can outrun that.'
      : `The kernel refuses its forks past ${caps.forkLimit}.`
  return [{ status: 'ok', message: `${ended} ${kernel}` }]
}
