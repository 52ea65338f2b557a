"""Further agent runs for one question: attempts, the judge and specialists."""
