"""The exact solver. Read `backward` first."""
