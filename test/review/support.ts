import { calls, project, says } from '../support/project.ts'

export const report = (...findings: object[]) => [calls('report_findings', { findings }), says('Reported.')]
export const finding = (file: string, line: number, severity = 'high', reason = `Wrong in ${file}:${line}.`) => ({
  file,
  line,
  severity,
  reason,
})
/** The message that gave the reviewer its diff. */
export const briefIn = request => request.messages.find(({ content }) => /^You are reviewing/.test(content)).content

export function repository(files: Record<string, string> = { 'a.js': 'one\ntwo\nthree\n' }) {
  const here = project(files)
  const commit = (message: string) => {
    here.git('add', '-A')
    here.git('commit', '-qm', message)
    return here.git('rev-parse', 'HEAD').trim()
  }
  here.git('init', '-qb', 'main')
  commit('First')
  return {
    ...here,
    commit,
    review: (args: string[], script, more = {}) => here.run(['review', ...args], { script, ...more }),
  }
}
