# The manifest: every plugin of the product. Each plugin's defaults are in its config schema.
# The headings put each row in a layer, lowest first. `npm run structure` reads them.
# A row that is newer than 0.1.0 is a `fallback`: it gives way to a plugin that has its id or provides its service.
- insert:
    # Layer: State
    - { id: store, name: "dscode:store" }
    - { id: sessions, name: "dscode:sessions" }
    - { id: transactions, name: "dscode:transactions" }
    - { id: trust, name: "dscode:trust", policy: true }
    - { id: secrets, name: "dscode:secrets", policy: true }
    - { id: log, name: "dscode:log" }
    - { id: config, name: "dscode:config" }
    - { id: backup, name: "dscode:backup" }
    - { id: unused, name: "dscode:unused", fallback: true }

    # Layer: Agent
    - { id: models, name: "dscode:models" }
    - { id: approvals, name: "dscode:approvals", policy: true }
    - { id: tools, name: "dscode:tools" }
    - { id: commands, name: "dscode:commands" }
    - { id: agent, name: "dscode:agent" }
    - { id: history, name: "dscode:history" }
    - { id: hosts, name: "dscode:hosts" }
    - { id: packages, name: "dscode:packages" }
    - { id: providers, name: "dscode:providers" }
    - { id: processes, name: "dscode:processes" }
    - { id: questions, name: "dscode:questions", fallback: true }
    - { id: status, name: "dscode:status", fallback: true }
    - { id: subcommands, name: "dscode:subcommands", fallback: true }

    # Layer: Policy
    - { id: permissions, name: "dscode:permissions", policy: true }
    - { id: claude-settings, name: "dscode:claude-settings", policy: true, fallback: true }
    - { id: sandbox, name: "dscode:sandbox", policy: true }
    - { id: limits, name: "dscode:limits", policy: true }

    # Layer: Abilities
    - { id: hooks, name: "dscode:hooks", policy: true }
    - { id: files, name: "dscode:files" }
    - { id: documents, name: "dscode:documents", fallback: true }
    - { id: native, name: "dscode:native", fallback: true }
    - { id: terminals, name: "dscode:terminals", fallback: true }
    - { id: shell, name: "dscode:shell" }
    - { id: syntax, name: "dscode:syntax", fallback: true }
    - { id: lsp, name: "dscode:lsp", fallback: true, disabled: true }
    - { id: fetch, name: "dscode:fetch" }
    - { id: search, name: "dscode:search", fallback: true }
    - { id: plan, name: "dscode:plan" }
    - { id: compaction, name: "dscode:compaction" }
    - { id: rewind, name: "dscode:rewind" }
    - { id: controls, name: "dscode:controls" }
    - { id: instructions, name: "dscode:instructions" }
    - { id: bearings, name: "dscode:bearings", fallback: true }
    - { id: skills, name: "dscode:skills" }
    - { id: markdown-commands, name: "dscode:markdown-commands", fallback: true }
    - { id: import, name: "dscode:import", fallback: true }
    - { id: presets, name: "dscode:presets" }
    - { id: memory, name: "dscode:memory" }
    - { id: mcp, name: "dscode:mcp" }
    - { id: code, name: "dscode:code" }
    - { id: goals, name: "dscode:goals" }
    - { id: subagents, name: "dscode:subagents" }
    - { id: attempts, name: "dscode:attempts", fallback: true }
    - { id: ask, name: "dscode:ask", fallback: true }
    - { id: init, name: "dscode:init", fallback: true }
    - { id: review, name: "dscode:review", fallback: true }
    - { id: plan-mode, name: "dscode:plan-mode", fallback: true }
    - { id: wrap-up, name: "dscode:wrap-up", fallback: true }
    - { id: verify, name: "dscode:verify", fallback: true }

    # Layer: Front ends
    - { id: service, name: "dscode:service" }
    - { id: runner, name: "dscode:runner" }
    - { id: automations, name: "dscode:automations" }
    - { id: doctor, name: "dscode:doctor", fallback: true }
    # `dscode eval` turns it on in each trial.
    - { id: queue-job, name: "dscode:queue-job", policy: true, fallback: true, disabled: true }
    - { id: eval-trial, name: "dscode:eval", policy: true, fallback: true, disabled: true }
    # queue.yml turns it on. Listed here so that the user's overlay can configure it.
    - { id: queue, name: "dscode:queue", fallback: true, disabled: true }
    - { id: socket, name: "dscode:socket" }
    - { id: tui, name: "dscode:tui" }

    # Of the service. Listed here so that the user's overlay can configure them; service.yml turns on all but the bridge.
    - { id: web, name: "dscode:web", disabled: true }
    - { id: bridge, name: "dscode:bridge", disabled: true }
