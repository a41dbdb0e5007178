# The service starts only the rows listed in plugins/service/cli.ts, those that a --patch inserts, and what they need.
- id: tui
  disabled: true
- id: service
  config: { serve: true }
- id: web
  disabled: false
