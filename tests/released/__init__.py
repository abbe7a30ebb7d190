"""What release 0.1.0 promised: its public names, and the files that it wrote."""
