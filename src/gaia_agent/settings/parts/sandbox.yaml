sandbox:
  # `isolated`, or `process`: a plain child process without the keys, which can reach your files and the network.
  mode: isolated
  # The kinds of isolation to try, in order.
  kinds: [bubblewrap, landlock, sandbox-exec]
  # Whether `python(file=...)` may run an attached script.
  run_attached: true
  # Memory for one interpreter and all that it starts.
  memory_mb: 4096
  # Processes that code may have running at once.
  processes: 64
  # The most worker threads for each of numpy, polars and the like.
  threads: 4
  # The largest file that code may write.
  file_mb: 1024
  # Output kept from one run. Past this, the middle is dropped and the result says so.
  output_kb: 1000
  # The largest arguments that code may pass to a tool.
  message_mb: 16
  # Pictures from one run that are shown to the model. The others are only named.
  pictures: 4
  # Time for an interpreter to start.
  start_seconds: 60
  # Time for code to stop at its limit, before the interpreter is killed and its variables lost.
  interrupt_seconds: 2
  # The most digits that a number may have in `calculate`.
  calculate_digits: 10000
  # The longest expression that `calculate` takes.
  calculate_chars: 20000
