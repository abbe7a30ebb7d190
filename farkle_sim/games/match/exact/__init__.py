"""The exact solver for two players. Read `equilibrium` first."""
