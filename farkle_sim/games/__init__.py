"""The games. Each has the same rooms, where it has that job.

game.py       the public class
rules         the rule file, as validated data
state         the game in plain Python, as a `GameState`
tables        the rules compiled into arrays
exact         the solvers
strategies    other ways to play
simulate      the simulators
solver.py     what has been solved so far, under one set of rules
results       the answers, with their tables and plots
"""
