media:
  # Whether transcripts and OCR text are kept under `home`, by content, and used again.
  cache: true
  pictures:
    # A picture with more pixels is refused before it is decoded.
    max_megapixels: 120
    # The longest side of a picture sent to a model.
    max_side: 2000
    # The size of a picture sent to a model, before base64. Groq takes 3 and Anthropic 3.75.
    max_mb: 2.9
    # A cropped region is enlarged until its longest side is this.
    enlarge_to: 1024
    # Pictures in one request. It is halved when a provider refuses that many.
    per_request: 20
  ocr:
    # Whether pictures and scanned pages are read by local OCR.
    enabled: true
    # Lines are looked for at this size, then read at the picture's own.
    max_side: 1600
    # A line read with less confidence is counted as illegible.
    min_confidence: 0.5
    # The most pages of one TIFF that are read.
    max_pages: 100
    # The most frames of one animation that are read, evenly spaced.
    max_frames: 12
  speech:
    # Local Whisper, best first: hub names or folders, for CTranslate2 or as safetensors.
    models: [mobiuslabsgmbh/faster-whisper-large-v3-turbo, openai/whisper-base]
    # The spoken language, such as `en`; null to detect it.
    language: null
    # Where local Whisper runs: `cpu`, `cuda` or `auto`.
    device: cpu
    # Threads for local Whisper; 0 for one a usable core.
    threads: 0
    # Readings that local Whisper weighs at once; 1 is a little faster and mishears more.
    beam_size: 5
    # How sure the voice detector must be before sound is transcribed.
    voice_threshold: 0.35
    # A recording is split at pauses into pieces this long at most. Each is cached by itself.
    piece_seconds: 120
    # The same for a hosted transcriber. Its upload limit may make the pieces shorter.
    hosted_piece_seconds: 300
    # A longer recording is refused; `listen` can still take a range of it.
    max_hours: 6
    # The most sound that `listen` sends to an audio model in one request.
    listen_seconds: 600
  video:
    # The most frames that one `watch` shows.
    frames: 40
    # The longest side of a frame.
    frame_side: 768
    # How often the picture is compared in the search for changes.
    scans_a_second: 4
    # A longer stretch is searched at its key frames only, and the result says so.
    max_scan_minutes: 20
    # How much some part of the picture must change to count, from 0 to 1.
    change_threshold: 0.04
    # A video file up to this size goes to Gemini whole; a larger one is shown as frames.
    gemini_upload_mb: 14
    # For a short range, Gemini is asked to sample more often, up to this many frames.
    gemini_frames: 120
  youtube:
    # YouTube's address.
    url: https://www.youtube.com
    # Caption languages, best first. Without any of them, the video's own language is taken.
    languages: [en]
    # A Netscape cookies.txt file from a browser that is signed in, for downloads.
    cookies: null
    # A proxy for video sites, such as `http://user:password@host:8080`.
    proxy: null
    # The tallest picture that is downloaded.
    max_height: 720
    # The largest download.
    max_mb: 500
    # After a bot check, YouTube is not asked about that video again for this long.
    pause_seconds: 600
