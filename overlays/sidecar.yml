- id: tui
  disabled: true
- id: bridge
  disabled: false
- insert:
    - id: sidecar
      name: dscode:sidecar
