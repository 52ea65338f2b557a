"""Data files: JSON, XML, databases, statistical data sets, notebooks and molecules."""
