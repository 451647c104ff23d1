"""Carry out the commands that people write in comments, and answer them."""
