"""The ways in and out: LSL, files, the ring and the wire format."""
