"""Named strategies and users' functions, compiled into policies."""
