- id: tui
  disabled: true
- insert:
    # Layer: Front ends
    - id: exec
      name: dscode:exec
