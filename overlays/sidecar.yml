- id: tui
  disabled: true
- id: bridge
  disabled: false
- insert:
    # Layer: Front ends
    - id: sidecar
      name: dscode:sidecar
