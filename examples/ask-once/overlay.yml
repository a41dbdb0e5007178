# dscode run --patch examples/ask-once/overlay.yml --set "ask-once.question=What is this project?"
- insert:
    - id: ask-once
      name: ./ask-once.ts
