# Monitoring through an operation, for research: streamgsp run configs/anesthesia.yaml
eeg:
  band: [0.5, 40]   # for the traces; the measures take the raw samples

anesthesia:
  # channels: [Fp1, Fp2, F7, F8]   # on a full cap, for values like a frontal strip's
  alarms:
    suppression_above: 10          # percent
    # spectral_edge_above: 20      # Hz

record:
  at_start: true
