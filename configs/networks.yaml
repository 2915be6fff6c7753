# Watch the modules change: streamgsp run configs/networks.yaml
modules: {}         # wPLI from delta to gamma; the dashboard gets a view of them
connectivity:
  bands: { alpha: [8, 13] }
hierarchy: {}       # nested modules of the learned graph
gradients: {}
coupling: { draws: 199 }
wavelets: { bands: 4 }
