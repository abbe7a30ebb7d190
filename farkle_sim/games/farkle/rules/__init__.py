"""The rule file: scoring groups, dice, relics and their effects, perks and catalogs."""
