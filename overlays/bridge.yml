- id: tui
  disabled: true
- id: bridge
  disabled: false
  config: { serve: true }
