# dscode exec --patch examples/echo-adapter/overlay.yml --connection echo "Hello"
- insert:
    - id: echo-adapter
      name: ./echo-adapter.mjs
- id: models
  config:
    connections:
      echo: { adapter: echo, model: parrot, keyOptional: true }
