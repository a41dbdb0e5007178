- id: tui
  disabled: true
- id: queue
  disabled: false
