# dscode exec --patch examples/house-style/overlay.yml "Document src/app.ts"
- insert:
    - id: house-style
      name: ./house-style.mjs
      config: { spelling: Canadian }
