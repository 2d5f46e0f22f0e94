"""A release's interface as data, and the changes to it that would break a program written against it.

A record has one JSON file for each section, and one line for each thing that a program can rely on:

    "default memory_search takes mode": {"types": ["string"], "values": ["auto", "keyword", "semantic"]}

A name is a path of words, in which the last word belongs to the thing that the others name. `takes` leads to
arguments, `gives` to reply fields, `[]` to the items of a list, `{}` to the values of a map, and `#1` to a
command's first positional argument. Without `types` or `values`, any type or value is allowed.
"""

import json


def write_record(folder, record):
    folder.mkdir(parents=True, exist_ok=True)
    for section, entries in record.items():
        lines = (f" {json.dumps(name)}: {json.dumps(entries[name])}" for name in sorted(entries))
        (folder / f"{section}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def read_record(folder):
    return {file.stem: json.loads(file.read_text()) for file in sorted(folder.glob("*.json"))}


def entry(*, types=None, values=None, required=False):
    facts = {"types": sorted(types or ()), "values": sorted(values or (), key=str), "required": required}
    return {name: fact for name, fact in facts.items() if fact}


def breaking_changes(released, current):
    """Compare one section of two records, and return a sentence for each change that is not an addition."""
    changes = []
    for name, before in released.items():
        if name in current:
            changes += [f"{name} {change}" for change in _narrowings(before, current[name])]
        elif _parent(name) in current or _parent(name) not in released:
            changes.append(f"{name} is gone")
    for name, now in current.items():
        if now.get("required") and name not in released and _parent(name) in released:
            changes.append(f"{name} is new and required")
    return changes


def _narrowings(before, now):
    if now.get("required") and not before.get("required"):
        yield "has become required"
    for fact in ("types", "values"):
        if fact not in now:
            continue
        allowed = [*now[fact], "integer"] if fact == "types" and "number" in now[fact] else now[fact]
        if fact not in before:
            yield f"now has only the {fact} {now[fact]}"
        elif lost := [one for one in before[fact] if one not in allowed]:
            yield f"has lost the {fact} {lost}"


def _parent(name):
    return name.rpartition(" ")[0]
