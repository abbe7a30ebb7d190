"""What every result can do: be read, become JSON and tables, and be saved safely."""
