"""What `memory import` needs beyond one call: sending files, and watching a folder."""
