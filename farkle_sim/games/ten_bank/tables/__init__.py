"""The turns of the game, and the values between them, as arrays."""
