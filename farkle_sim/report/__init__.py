"""The report: the results of every game, assembled into one page."""
