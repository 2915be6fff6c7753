"""The live graph analyses."""
