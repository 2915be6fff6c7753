# Raise the sensorimotor rhythm at Cz: streamgsp run configs/smr.yaml --participant P01
feedback:
  feature: { site: Cz, band: [12, 15] }
  # feature: { site: { Cz: 1, Fz: -0.25, Pz: -0.25, C3: -0.25, C4: -0.25 }, band: [12, 15] }
  delay: 0.1        # a weak rhythm needs longer to be measured well
  inhibit:
    - { band: [4, 8] }
    - { band: [22, 36] }
  hold: 0.25
  threshold: { percentile: 25 }   # lenient, since the hold and the inhibits take their share
  blocks:
    - { phase: baseline, seconds: 90 }
    - { phase: training, seconds: 180, times: 6, rest: 30 }

record: { at_start: true }
