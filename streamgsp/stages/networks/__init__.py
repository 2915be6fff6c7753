"""The live network analyses. Each imports its mathematics when it is used, as few streams do."""
