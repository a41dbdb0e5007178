- id: tui
  disabled: true
- insert:
    - { id: acp, name: "dscode:acp" }
