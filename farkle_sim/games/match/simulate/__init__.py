"""Playing matches forward.

`forward` takes two players through the solver's states, exactly or with dice. `matches` plays any
rules and any number of players.
"""
