"""EEG: which electrodes have failed, and what they would have measured."""
