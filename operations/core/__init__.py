"""Defines what an operation is: its arguments, its reply, and `run()`, through which every call passes."""
