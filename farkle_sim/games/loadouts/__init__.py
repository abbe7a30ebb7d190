"""What crafted dice and relics are worth, and which to bring."""
