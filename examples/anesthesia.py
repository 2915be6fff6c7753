"""Follow a case: python anesthesia.py [ADDRESS], beside `streamgsp demo anesthesia`."""

import sys

from streamgsp.client import subscribe

for second in subscribe(*sys.argv[1:], topic="anesthesia"):
    if second["spectral_edge"] > 0:  # NaN while there is no valid EEG
        edge, ratio = second["spectral_edge"], second["suppression_ratio"]
        print(f"spectral edge {edge:.1f} Hz, suppression {ratio:.0f}%", flush=True)
    else:
        print(second["condition"], flush=True)
