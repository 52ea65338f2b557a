limits:
  # Model turns for one question. At any limit the model is asked once for its best answer.
  steps: 40
  # Working time for one question. Waits for quota and first downloads do not count.
  seconds: 1200
  # Dollars for one question; null for no limit. Models of unknown price count as nothing.
  usd: null
  # Working time for one tool call, `delegate` excepted.
  tool_seconds: 180
  # Time for each of the calls that wind a question up: the best guess and the formatter.
  closing_seconds: 180
  # The largest attachment.
  attachment_mb: 4000

formatter:
  # `always`; `auto` skips the call when the answer is already bare; `inline` gives the solver the tool.
  mode: always
  # How long an attachment may be searched for a quote that no tool result holds.
  evidence_seconds: 5

context:
  # Whether older results are folded before the window forces it.
  fold: true
  # Older results are folded once the prompt passes this; null for half the model's window.
  fold_tokens: null
  # The most that half the window may come to.
  fold_tokens_at_most: 60000
  # The latest turns, whose results stay whole.
  keep_turns: 3
  # One page of a result. Small windows get smaller pages.
  result_chars: 24000
  # How much of each attachment the first prompt shows.
  preview_chars: 1500

effort:
  # `quick`, `normal` or `thorough`.
  default: normal
  # The step limit at `quick`.
  quick_steps: 10
  # Independent attempts at `thorough`.
  attempts: 3
  # Whether a judge settles a disagreement; otherwise the most common answer wins.
  judge: true
  # The judge's step limit.
  judge_steps: 12

tools:
  # Built-in tools that are not offered.
  disabled: []
  # Whether code in `python` may call the other tools.
  from_code: true

specialists:
  # Whether `delegate` is offered.
  enabled: true
  # One specialist's step limit.
  steps: 15
