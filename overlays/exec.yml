- id: tui
  disabled: true
- insert:
    - id: exec
      name: dscode:exec
