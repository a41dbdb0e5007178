# dscode exec --patch examples/review-command/overlay.yml "/review-file src/app.ts"
- insert:
    - id: review-command
      name: ./review-command.mjs
