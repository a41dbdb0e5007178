# The manifest: every plugin of the product. Each plugin's defaults are in its config schema.
- insert:
    # State
    - { id: store, name: "dscode:store" }
    - { id: sessions, name: "dscode:sessions" }
    - { id: trust, name: "dscode:trust", policy: true }
    - { id: secrets, name: "dscode:secrets", policy: true }
    - { id: log, name: "dscode:log" }

    # Agent
    - { id: models, name: "dscode:models" }
    - { id: processes, name: "dscode:processes" }
    - { id: approvals, name: "dscode:approvals", policy: true }
    - { id: tools, name: "dscode:tools" }
    - { id: commands, name: "dscode:commands" }
    - { id: agent, name: "dscode:agent" }

    # Abilities
    - { id: files, name: "dscode:files" }
    - { id: shell, name: "dscode:shell" }
