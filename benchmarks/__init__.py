"""Speed and memory, each set against a peer or a stated baseline in the same run."""
