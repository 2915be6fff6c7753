# A camera system with the Plug-in Gait marker set: `streamgsp run configs/mocap.yaml`
graph:
  edges: plug_in_gait # start on the skeleton
  memory: 30 # seconds over which learning forgets

filter:
  kind: tikhonov # smooths velocity across neighbouring markers
  tau: 0.5
