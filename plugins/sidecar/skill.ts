import { chmodSync, copyFileSync, mkdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import { commandFile } from '../../lib/package-root.ts'
import { quote } from '../../lib/shell/quote.ts'
import { readTextIfPresent } from '../../lib/text-file.ts'
import { replaceFile } from '../../lib/update-file.ts'

const NAME = 'deepseek-codex-subagent'
const ENTRY = 'scripts/codex-deepseek-subagent'

const SKILL = `---
name: ${NAME}
description: Delegate a bounded coding task to DeepSeek, running in its own Codex CLI. Use when the user asks for DeepSeek or a sidecar, or for self-contained work that would fill your context, such as searching a codebase, reading logs, running tests, a mechanical edit or a second opinion.
---

# Delegate to DeepSeek

Run the script in this skill's folder. It prints the route (model, effort, profile, project, access), then the answer.

    ${ENTRY} --cd PROJECT --task-id NAME "TASK"

It needs the network, writes in ~/.dscode and starts a sandbox of its own, so if you run in a sandbox, ask the user's
leave to run it outside.

## When

Delegate work with a clear goal and a result that you can check. Keep what takes you a step or two, what depends on this
conversation, and decisions that are the user's. The task and the files that it reads go to the model's provider.

The sidecar sees nothing of your conversation and cannot ask. Give it the goal, the paths, what it must not touch, how to
check the work, and what to report. For a long task, pass \`-\` and write the task to stdin.

## Which profile

| --profile | Use it for |
|---|---|
| ds-sidecar-local (default) | debugging, review, changes across files: DeepSeek Pro |
| ds-sidecar-flash | searches, summaries, logs, test runs, mechanical edits: faster and cheaper |
| ds-sidecar-beta | a retry when Pro's tool calls were malformed: strict schemas |

\`--effort\` is low, medium, high (default) or max.

## Afterwards

- \`--task-id NAME --resume "FOLLOW-UP"\` continues with the same context, profile and effort. Prefer it to a new task.
- \`--task-id NAME --status\` reports on it at no cost. The user can watch with \`dscode sidecar --task-id NAME --attach\`.
- Exit code 0 is an answer, 1 a failure, and 3 a timeout (\`--timeout SECONDS\`) or a task that is still running.
- It may write only in a project that the user trusts. If the route says read-only, tell the user: never add \`--trust\`
  or \`--pass-env\` unless they ask for it.
- Do not edit the same files while it runs. Its answer is a claim: read the diff and run the checks before you rely on it.
`

function script(): string {
  return `#!/bin/sh
# An agent's PATH may lack dscode, and an upgrade may move it, so both ways are tried.
node=${quote(process.execPath)}
dscode=${quote(commandFile)}
if [ -x "$node" ] && [ -f "$dscode" ]; then exec "$node" "$dscode" sidecar --no-monitor "$@"; fi
exec dscode sidecar --no-monitor "$@"
`
}

export function installSkill(skillsFolder: string | undefined): { folder: string; text: string } {
  const folder = resolve(skillsFolder ?? join(process.env.CODEX_HOME || join(homedir(), '.codex'), 'skills'), NAME)
  const lines = [`Installed the skill ${NAME} in ${folder}.`]
  try {
    mkdirSync(join(folder, 'scripts'), { recursive: true })
  } catch (cause) {
    const hint = 'Name another folder with --skills-dir.'
    throw new DscodeError('FILE_UNWRITABLE', { message: `Cannot create ${folder} (${messageOf(cause)}).`, hint, cause })
  }
  for (const [name, text] of Object.entries({ 'SKILL.md': SKILL, [ENTRY]: script() })) {
    const file = join(folder, name)
    if ((readTextIfPresent(file) ?? text) !== text) {
      copyFileSync(file, `${file}.previous`)
      lines.push(`${name} was different, and is kept as ${name}.previous.`)
    }
    replaceFile(file, text, 0o644)
  }
  chmodSync(join(folder, ENTRY), 0o755)
  return { folder, text: lines.join('\n') }
}
