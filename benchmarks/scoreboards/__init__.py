"""The two halves of scoreboard.py."""
