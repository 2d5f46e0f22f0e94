"""Texts that the review lists, and shortcuts for calling it."""

BACKUPS = (
    "Database backups run nightly at three, and are copied to object storage.\n"
    "A restore is rehearsed on a spare machine, and the result is posted in the operations channel.\n"
)
OLD_HOST = "The staging database runs on db-old.internal."
NEW_HOST = "We moved the staging database from db-old.internal to db-new.internal."


def items(agent, **arguments):
    return agent.call("review", **arguments)["items"]


def listed(agent, **arguments):
    return [item["paths"] for item in items(agent, **arguments)]


def settle(agent, action, **arguments):
    """Settle the only item."""
    [item] = items(agent)
    return agent.call("settle", id=item["id"], action=action, **arguments)


def take_back(agent, reply):
    return agent.call("undo", changeIds=[reply["changeId"]])
