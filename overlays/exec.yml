- insert:
    - id: exec
      name: dscode:exec
