course:
  # The Agents Course's scoring API.
  url: https://agents-course-unit4-scoring.hf.space
  # The public link to your code that a submission carries (AGENT_CODE_URL).
  code_url: null
  # `owner/name` of a Space, whose code is linked when `code_url` is not set (SPACE_ID).
  space_id: null
  # How long the API may stay silent in one request.
  seconds: 60
  # Requests for the questions, while the API wakes. A task's file is asked for twice.
  tries: 4
  # The pause before the second request; it doubles each time.
  pause_seconds: 1
  # The score that earns the certificate.
  pass_percent: 30

dataset:
  # The Hugging Face hub (HF_ENDPOINT).
  url: https://huggingface.co
  # The gated dataset.
  repo: gaia-benchmark/GAIA
  # A branch or a commit. Name a commit to repeat a published run.
  revision: main
  # The dataset's top folder.
  year: "2023"
  # A token of an account that has accepted the dataset's terms (GAIA_HF_TOKEN).
  token: null
  # Used when `token` is not set (HF_TOKEN).
  hub_token: null
  # How long the hub may stay silent in one request.
  seconds: 60
  # Requests for one file, when the hub is busy or unreachable.
  tries: 3
  # The pause before the second request; it doubles each time.
  pause_seconds: 1
  # How long a downloaded task list is used before the hub is asked again.
  cache_days: 7
  # How many tasks the leaderboard demands in an upload.
  test_tasks: 301

runs:
  # Tasks in progress at once.
  workers: 4
  # Dollars for a whole run, resumes included; null for no cap. Unknown prices count as nothing.
  usd: null
  # Whether `grounded` search stays on in a run. Its results cannot be checked for leaked answers.
  grounded: false
  # The largest task file, attachments aside.
  task_file_mb: 200
  # When a task fails with less free disk than this, the run stops.
  least_free_mb: 5
  # What is withheld from the model in a run.
  leaks:
    # Addresses withheld in a run. Each matches anywhere in an address; `*` stands for any text.
    blocked:
      - gaia-benchmark
      - gaia_benchmark
      - huggingface.co/datasets/*gaia
      - huggingface.co/spaces/*gaia
      - huggingface.co/api/*gaia
      - huggingface.co/*final_assignment
      - huggingface.co/*final-assignment
      - huggingface.co/*agents-course/unit4
      - hf.co/datasets/*gaia
      - hf.co/spaces/*gaia
      - hf-mirror.com/*gaia
      - datasets-server.huggingface.co/*gaia
      - modelscope.cn/datasets/*gaia
      - kaggle.com/*gaia*benchmark
      - agents-course-unit4-scoring
      - github*gaia*metadata.json
      - github*gaia*validation
      - github*gaia-agent
      - github*gaia_agent
      - github*agents-course*final
      - 2023/validation/metadata.
      - 2023/test/metadata.
    # How many words in a row must be the question's to count as its wording.
    phrase_words: 4
    # A page is withheld when one place in it holds more than this share of the question's wording.
    share: 0.6
    # Fewer shared words than this may be chance, so they must reach `short_share` instead.
    short_words: 12
    # The share that counts for so few words.
    short_share: 0.8
