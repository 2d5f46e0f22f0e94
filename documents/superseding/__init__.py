"""Lets a document declare which texts it supersedes, and keeps track of what those declarations lead to."""
