# One fixed graph, so that results compare over time and between people. Make it first:
#   streamgsp learn baseline.edf --out configs/baseline.json
graph:
  file: baseline.json # paths count from this file's folder
  frozen: true
  modes: 8 # publish only the lowest modes in `gft`
