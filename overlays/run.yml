- id: tui
  disabled: true
