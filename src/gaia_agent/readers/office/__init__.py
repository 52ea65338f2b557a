"""What the readers of zipped XML documents share."""
