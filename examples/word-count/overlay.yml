# dscode exec --patch examples/word-count/overlay.yml "How many words are in the README?"
- insert:
    - id: word-count
      name: ./word-count.mjs
      config: { minLength: 2 }
