"""What runs when a client calls `memory hook`. The way to a prompt's answer loads as little as it can."""
