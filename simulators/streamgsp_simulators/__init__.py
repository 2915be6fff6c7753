"""Sources for those without hardware: synthetic EEG and motion, and file replay."""
