"""Images, audio and video: by hosted models where there are some, else on this machine."""

from gaia_agent.media.facade import Media
