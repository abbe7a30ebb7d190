"""Algorithms that know no game. A game compiles its rules into arrays and hands them over."""
