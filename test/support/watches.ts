import { readdirSync } from 'node:fs'
import { textOrNothing } from '../../lib/peek.ts'

/** How many folders a process has asked Linux to watch. */
export function watchesOf(pid: number) {
  const folder = `/proc/${pid}/fdinfo`
  const lines = readdirSync(folder).flatMap(name => textOrNothing(`${folder}/${name}`).split('\n'))
  return lines.filter(line => line.startsWith('inotify wd:')).length
}
