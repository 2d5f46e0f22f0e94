"""Puts text into the index, and checks that the index agrees with what is stored."""
