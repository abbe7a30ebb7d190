"""Distributions, confidence intervals and tournament standings."""
