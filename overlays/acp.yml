- id: tui
  disabled: true
- insert:
    # Layer: Front ends
    - { id: acp, name: "dscode:acp" }
