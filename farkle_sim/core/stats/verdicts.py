"""How often an item must be taken to earn each verdict, in any game."""

RARELY, NEARLY_ALWAYS = 0.05, 0.9
LEAST, MOST = 0.25, 0.75  # of its chances, at which a real choice is taken
