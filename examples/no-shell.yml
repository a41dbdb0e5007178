# The agent can read and edit, but has no way to run a command.
- id: shell
  disabled: true
