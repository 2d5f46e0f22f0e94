"""What `memory doctor` looks at. It mends nothing: each finding names its remedy."""
