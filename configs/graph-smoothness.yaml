# Make alpha smoother over the head: streamgsp run configs/graph-smoothness.yaml --participant P01
feedback:
  feature: { kind: smoothness, band: [8, 12] }   # on the graph as it stands after the baseline
  direction: down                                # lower is smoother
  blocks:
    - { phase: baseline, seconds: 120 }
    - { phase: training, seconds: 120, times: 10, rest: 15 }

record: { at_start: true }
