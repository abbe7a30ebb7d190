"""Reading files, sheets, names and dates as people write them."""
