# dscode --patch examples/release-questions/overlay.yml "Plan the release"
- insert:
    - id: release-questions
      name: ./release-questions.mjs
