chess:
  # Stockfish or another UCI engine. Unset, Stockfish is looked for on PATH and in /usr/games.
  engine_path: null
  # The engine stops at this depth, in plies.
  depth: 22
  # The engine stops after this many seconds, if it has not reached the depth.
  seconds: 4
  # The engine's threads. With one, a search that reaches the depth is repeatable.
  threads: 1
  # Moves in the reply: the best and its runners-up.
  moves: 3
  # Plies shown of each line. A mating line is shown whole.
  line_plies: 10
  # Without an engine, the built-in search looks for mates of up to this many moves.
  mate_moves: 3
  # Seconds that the built-in search may take.
  mate_seconds: 20
  # A square read with less confidence than this is doubtful.
  confidence: 0.8
  # With more doubtful squares than this, vision models read the whole board.
  max_doubtful: 16
  # Times that vision models are asked again about disputed squares before the preferred one decides.
  vision_rounds: 2
