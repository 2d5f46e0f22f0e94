"""The review: finding conflicts, duplicates and broken links, and settling them."""
