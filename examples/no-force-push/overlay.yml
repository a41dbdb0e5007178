- insert:
    - id: no-force-push
      name: ./no-force-push.ts
      policy: true
