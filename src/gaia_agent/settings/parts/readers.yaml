readers:
  # The largest document that is read. Pictures, sound and video have their own limits.
  file_mb: 1000
  # The most that an archive, with those inside it, or an Office file may unpack to.
  unpacked_mb: 2000
  # The most text that one document may come to.
  text_mb: 300
  # The most members of an archive, with those inside it.
  members: 20000
  # How many archives deep a file may lie.
  nesting: 5
  # The most embedded pictures that are saved from one document.
  pictures: 500
  # A sheet with more rows than this is big: its first view is a summary.
  big_rows: 200
  # The first and the last rows that such a summary shows.
  edge_rows: 10
  # How much text `find` shows around a hit.
  hit_chars: 400
  # The resolution at which a scanned page goes to OCR.
  ocr_dpi: 200
  # Time in one call for scanned pages and an archive's media; the rest is named as unread. Null for no limit.
  media_seconds: 90
  # Time for an attachment's preview.
  preview_seconds: 20
  # Files that are parsed at once, each in a process of its own.
  workers: 4
  # The path of LibreOffice's `soffice`, for old doc and ppt files; null to look for it.
  libreoffice: null
