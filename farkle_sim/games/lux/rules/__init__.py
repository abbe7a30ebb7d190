"""The rule file, and the notation of positions, rolls and moves."""
