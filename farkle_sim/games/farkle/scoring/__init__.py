"""What a roll offers: its keeps and their points, with any effects on them."""
