"""The fight file: faces, tools, relics and enemies."""
