# An EEG amplifier: `streamgsp run configs/eeg.yaml`
eeg:
  band: [1, 40] # Hz
  notch: 50 # the mains frequency; 60 in North America
  reference: average # applied after repair

filter:
  kind: lowpass # keep the smooth patterns
  cutoff: 0.8 # eigenvalues average 1
