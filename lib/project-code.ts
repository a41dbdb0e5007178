/** Whether a Host's flags hold `--no-project-code`, however it was spelled. */
export function keepsProjectCodeOff(flags: readonly string[]): boolean {
  return flags.some(flag => /^--(no-project-code(=true)?|project-code=false)$/.test(flag))
}
