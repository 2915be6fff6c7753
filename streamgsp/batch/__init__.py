"""The pipeline over files: one, or a cohort."""
