# dscode --patch examples/call-counter/overlay.yml
- insert:
    - id: call-counter
      name: ./call-counter.mjs
