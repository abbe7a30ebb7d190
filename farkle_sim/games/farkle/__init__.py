"""One turn of Farkle, with any scoring, dice and relics. The other Farkle games build on it."""
