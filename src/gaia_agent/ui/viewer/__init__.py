"""Shows a cited source, an attachment or a made file beside the answer."""
