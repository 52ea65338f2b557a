"""The routes of the Ask tab. Its script is in `static/ask/`."""
