# Lower the theta/beta ratio at Cz: streamgsp run configs/theta-beta.yaml --participant P01
feedback:
  feature: { kind: ratio, site: Cz, band: [4, 8], over: [13, 21] }
  direction: down
  threshold: { z: 0, update: false }   # the baseline's mean, throughout
  inhibit:
    - { band: [22, 36] }               # tense muscles would lower the ratio too
  blocks:
    - { phase: baseline, seconds: 120 }
    - { phase: training, seconds: 240, times: 5, rest: 30 }
    - { phase: transfer, seconds: 120 }

record: { at_start: true }
