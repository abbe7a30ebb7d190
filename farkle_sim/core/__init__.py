"""What every game stands on: dice, rule files, random streams, batches and results."""
