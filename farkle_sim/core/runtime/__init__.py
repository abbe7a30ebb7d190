"""Running work: on threads or a cluster, with progress, and with users' own functions."""
