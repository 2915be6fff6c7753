"""A PsychoPy stimulus loop for `streamgsp demo neurofeedback`. Escape ends it."""

import pylsl
from psychopy import event, visual

inlet = pylsl.StreamInlet(pylsl.resolve_byprop("name", "demo-neurofeedback-feedback")[0])
markers = pylsl.StreamOutlet(pylsl.StreamInfo("stimuli", "Markers", 1, 0, "string", "stimuli"))
window = visual.Window(units="height")
disc, rewarded = visual.Circle(window), False
while not event.getKeys(["escape"]):
    samples, _ = inlet.pull_chunk(timeout=0.0)  # never wait within a frame
    if samples:
        value, reward, valid, block = samples[-1]
        disc.radius, disc.fillColor = 0.05 + 0.3 * value * valid, "gold" if reward else "grey"
        if reward and not rewarded:
            window.callOnFlip(markers.push_sample, ["reward shown"])
        rewarded = reward
    disc.draw()
    window.flip()
