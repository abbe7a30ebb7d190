"""Games that people play: a date's dice, the terminal, and logs."""
