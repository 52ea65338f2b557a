ui:
  # Where `gaia ui` listens. Any address beyond loopback needs `password`.
  host: 127.0.0.1
  # Its port; 0 takes a free one.
  port: 7860
  # The browser asks for this, with any user name. A Space has its own sign-in instead.
  password: null
  # Whether the page opens on the Course tab (SUBMISSION_MODE_ON).
  course_first: false
  # The folder of the runs that the page lists. The course's run is `course` in it.
  runs_folder: runs
  # The most that one upload may hold.
  upload_mb: 200
  # How long an absent visitor's uploads and last question are kept.
  keep_hours: 24
  # How often the page looks for news while work goes on.
  refresh_seconds: 0.5
  # Accounts that count as a Space's owner, beside the one in its name. An organisation's Space needs them.
  owners: []
  # Who may use a Space and spend its keys: `owner`, `signed_in` or `everyone`.
  open_to: owner
