"""The lab's results and plots."""
