"""What the lab can measure in each game. `base.GameAdapter` is all that it knows of one."""
