# The service starts only the rows listed in plugins/service/cli.ts, and those that they need.
- id: tui
  disabled: true
- id: service
  config: { serve: true }
- id: web
  disabled: false
