practice:
  # Another seed gives the practice tasks other names, figures and answers.
  seed: 1
  # The loopback port of its invented web; a free one is taken if this is in use.
  port: 8737
