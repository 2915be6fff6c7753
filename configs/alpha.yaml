# Raise alpha at P4, against a sham arm: streamgsp run configs/alpha.yaml --participant P01
feedback:
  feature: { site: P4, band: individual }   # the alpha peak of the baseline, ± 2 Hz
  threshold: { percentile: 40 }             # about 60% of the time is rewarded
  blocks:
    - { phase: baseline, seconds: 120 }
    - { phase: training, seconds: 120, times: 15, rest: 15 }
    - { phase: transfer, seconds: 120 }
  control:                                  # remove this for real feedback alone
    arms: [real, sham]
    sham_band: [18, 22]
    seed: 20417                             # choose your own, and keep it from the operators
  lsl: true

record: { at_start: true }
