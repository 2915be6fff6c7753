"""Trains the classifier. Only `cgcn` needs the extra `train`, and nothing else imports it."""
