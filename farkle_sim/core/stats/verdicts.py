"""How often an item must be taken to earn each verdict, in any game."""

RARELY, NEARLY_ALWAYS = 0.05, 0.9
LEAST = 0.25  # of its chances, from which it is a fair choice
