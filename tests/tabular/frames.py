def rows_of(frame):
    """The names, and then the rows, with None for what is missing."""
    return [list(frame), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]
