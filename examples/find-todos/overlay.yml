# dscode --patch examples/find-todos/overlay.yml "What is left to do in README.md?"
- insert:
    - id: find-todos
      name: ./find-todos.mjs
