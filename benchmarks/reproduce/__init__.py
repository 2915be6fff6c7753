"""The five papers' results, as far as public data allow."""
