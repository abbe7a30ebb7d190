"""Hold and reroll: which dice to hold, for any value of the final roll.

`pool` numbers the holds, `backward` solves a turn, and `turn` answers questions about it.
"""
