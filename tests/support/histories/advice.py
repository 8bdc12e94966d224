"""A step that truerate advises is not refused when it is taken."""

import re
import shlex
import shutil

# "then run" leads a step that waits for the one before it.
_ADVISED = re.compile(r"(?<!then )[Rr]un(?: `(truerate [^`]+)`|: (truerate .+)$)")
# The first two start a Prefect server, and the last needs the name of a field.
_NOT_TAKEN = ("serve", "run", "import")
_ONLY_READ = ("status", "disagreements")


def take_advice(history, taken):
    """Each step is taken in a copy of the project, once for each wording of its advice."""
    for text in _texts(history.replies):
        for found in _ADVISED.finditer(text):
            command = shlex.split(found[1] or found[2])[1:]
            kind = re.sub(r"[\d.,]+|\(.*?\)|\S+\.jsonl", "", text), command[0]
            if command[0] not in _NOT_TAKEN + _ONLY_READ and kind not in taken:
                taken.add(kind)
                _take(history, command, text)
                history.done["advice", command[0]] += 1


def _take(history, command, text):
    if command[0] == "label":
        if "--queue" in command:
            mode = None if command[1].startswith("--") else command[1]
            queue = command[command.index("--queue") + 1]
            assert history.api.label(mode, queue=queue, reviewer="owner").to_go(), text
        return
    if "FILE" in command:
        command[command.index("FILE")] = history.write(history.new_rows(20, 60))
    confirmed = ["--yes"] * (command[0] == "final" and "--abandon" not in command)
    # The copy takes the project's place, so its views need no rebuilding.
    root = history.bench.root
    kept = root.rename(root.with_name("kept"))
    shutil.copytree(kept, root)
    ran = history.bench.cli(*command, *confirmed)
    assert ran.code == 0, f"{text}\n{ran.err}"
    shutil.rmtree(root)
    kept.rename(root)
    history.bench.server.requests.clear()


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
