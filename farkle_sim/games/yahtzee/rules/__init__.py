"""The rule file, and the names of boxes."""
