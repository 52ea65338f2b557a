"""The types of the settings, a module for each section of `defaults.yaml`."""
