"""Farkle: rules, scoring, odds, and one turn solved and simulated."""
