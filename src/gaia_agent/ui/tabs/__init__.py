"""Each tab lays out its controls, calls the office, and shows what comes back."""
