"""The sections of the configuration that turn an analysis on."""
