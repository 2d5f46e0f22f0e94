"""Memory's half of `memory sync`, which keeps a folder of notes the same on a disk and in a space.

The command (`memory_site/cli/sync/`) lists its files and gets a plan. It takes the steps on the disk itself,
sends the others back, and asks again until nothing is left. What the two sides last agreed on is stored with
the space, in the transaction of the change, so a run that is killed leaves nothing to repair.
"""
