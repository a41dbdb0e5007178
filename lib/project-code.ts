/** Every front end says the same when it asks for trust. */
export const MEANING_OF_TRUST =
  'Trust lets the agent change files here, and loads the config, plugins, hooks and MCP servers that the project brings. Those run code as you.'

/** And when it asks about changes. */
export const MEANING_OF_CHANGES =
  'These have changed since you last accepted them, and can run code as you or instruct the model.'

/** Whether a Host's flags hold `--no-project-code`, however it was spelled. */
export function keepsProjectCodeOff(flags: readonly string[]): boolean {
  return flags.some(flag => /^--(no-project-code(=true)?|project-code=false)$/.test(flag))
}
