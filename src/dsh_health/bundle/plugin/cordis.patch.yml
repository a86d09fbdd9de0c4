- insert:
    - id: dsh-health-live
      name: dsh-health-live
