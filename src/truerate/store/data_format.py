"""The file that says which format a data folder is in."""

from pathlib import Path

from truerate.errors import BadInput
from truerate.files import read_text, write_text

FORMAT_FILE = "truerate.format"


def store_exists(folder: Path) -> bool:
    return (folder / FORMAT_FILE).exists()


def stored_format(folder: Path, newest: int) -> int | None:
    path = folder / FORMAT_FILE
    if not path.exists():
        return None
    text = read_text(path).strip()
    if not text.isdecimal() or int(text) < 1:
        raise BadInput(f"{path} should hold a format number. Restore it from a backup.")
    if int(text) > newest:
        raise BadInput(
            f"{folder} is in format {text}, written by a newer truerate; this one reads up "
            f"to format {newest}. Nothing was changed. Upgrade truerate to open it."
        )
    return int(text)


def record_format(folder: Path, number: int) -> None:
    write_text(folder / FORMAT_FILE, f"{number}\n")
