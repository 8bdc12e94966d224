"""From what the user typed (a file, folder, glob or address) to files of rows."""

import glob
import json
import re
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path, PurePosixPath

from truerate.errors import BadInput, Incomplete
from truerate.traces.faults import BadRow, Faults
from truerate.traces.live.address import is_live
from truerate.traces.live.fetching import fetch
from truerate.traces.readers.files.base import FENCE, RowFile, opened
from truerate.traces.readers.files.documents import rows_of_lists, wrapped_rows
from truerate.traces.readers.files.given_tables import GivenTable, copy_of_table
from truerate.traces.readers.files.inspect_logs import InspectLog, is_inspect_log
from truerate.traces.readers.files.json_files import JsonDocument, JsonLines
from truerate.traces.readers.files.json_values import parse_json
from truerate.traces.readers.files.parquet import Parquet
from truerate.traces.readers.files.tables import Delimited
from truerate.traces.readers.files.workbooks import Workbook

_DATA_NAME = re.compile(
    r"\.(jsonl?|ndjson|csv|tsv|parquet|xlsx|eval|log)([.-][\d-]+)?(\.gz)?$", re.I
)
_WILDCARD = re.compile(r"[*?\[]")
_HEAD_BYTES = 1 << 20


def open_source(
    source: str, scratch: Path, faults: Faults, expected: frozenset[str] = frozenset()
) -> list[RowFile]:
    """The source's files in name order. A folder or a glob may have none."""
    if copy := copy_of_table(source):
        return [GivenTable(copy, source, faults)]
    if is_live(source):
        return [fetch(source, scratch, faults)]
    found = _from_s3(source, scratch) if source.startswith("s3://") else _local(source, scratch)
    return [
        replace(_row_file(path, name, faults, expected), source_file=_inside(source, name))
        for name, path in sorted(found.items())
    ]


def _inside(source: str, name: str) -> str:
    """
    >>> _inside("runs", "runs/a/1.csv"), _inside("runs/*/1.csv", "runs/a/1.csv")
    ('a/1.csv', 'a/1.csv')
    >>> _inside("runs/a/1.csv", "runs/a/1.csv"), _inside("s3://b/runs?region=x", "s3://b/runs/1")
    ('1.csv', '1')
    """
    path = Path(name).expanduser()
    typed = Path(source.partition("?")[0] if source.startswith("s3://") else source).expanduser()
    folder = next((one for one in path.parents if typed.is_relative_to(one)), path.parent)
    return path.relative_to(folder).as_posix()


def is_read_once(source: str) -> bool:
    """A pipe cannot be opened a second time, and a server's rows would be downloaded again."""
    path = Path(source).expanduser()
    is_remote = source.startswith("s3://") or is_live(source)
    return is_remote or (path.exists() and not (path.is_file() or path.is_dir()))


def _local(source: str, scratch: Path) -> dict[str, Path]:
    path = Path(source).expanduser()
    if path.is_file():
        return {source: path}
    if path.is_dir():
        inside = (file for file in path.rglob("*") if _holds_data(file.relative_to(path).parts))
        return {str(file): file for file in inside if file.is_file()}
    if is_read_once(source):
        with (
            path.open("rb") as pipe,
            tempfile.NamedTemporaryFile(dir=scratch, delete=False) as copy,
        ):
            shutil.copyfileobj(pipe, copy)
        return {source: Path(copy.name)}
    if _WILDCARD.search(source):
        matches = glob.glob(str(path), recursive=True)  # noqa: PTH207 (the pattern may be absolute)
        return {name: Path(name) for name in matches if Path(name).is_file()}
    raise BadInput(f"There is no file or folder {source}. Check the path.")


def _holds_data(parts: tuple[str, ...]) -> bool:
    """Hidden files, Spark's _SUCCESS and a spreadsheet's ~$ lock file are not data."""
    hidden = any(part.startswith((".", "_", "~$")) for part in parts)
    return not hidden and bool(_DATA_NAME.search(parts[-1]))


def _from_s3(source: str, scratch: Path) -> dict[str, Path]:
    from fsspec.utils import glob_translate
    from pyarrow import fs

    # Arrow takes its options after a question mark: ?endpoint_override=...&region=...
    address, query = re.fullmatch(r"s3://(.*?)(\?\w+=.*)?", source, re.S).groups()  # type: ignore[union-attr]
    keys, _, pattern = (
        address.rpartition("@") if re.match(r"[^/]*@", address) else ("", "", address)
    )
    if keys:
        raise BadInput(
            "Give S3 keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, not the address."
        )
    wildcard = _WILDCARD.search(pattern)
    base = (pattern[: wildcard.start()].rpartition("/")[0] if wildcard else pattern).rstrip("/")
    try:
        bucket, _ = fs.FileSystem.from_uri(f"s3://{pattern.partition('/')[0]}{query or ''}")
        if not wildcard and bucket.get_file_info(base).is_file:
            names = [base]
        else:
            # fsspec's own glob makes a request for each folder, and passes over one that fails.
            selector = fs.FileSelector(base, recursive=True, allow_not_found=True)
            listed = [info.path for info in bucket.get_file_info(selector) if info.is_file]
            if wildcard:
                names = list(filter(re.compile(glob_translate(pattern)).match, listed))
            else:
                names = [n for n in listed if _holds_data(PurePosixPath(n).relative_to(base).parts)]
        if not names and bucket.get_file_info(base.partition("/")[0]).type == fs.FileType.NotFound:
            raise FileNotFoundError("there is no such bucket")
        folder = Path(tempfile.mkdtemp(dir=scratch))
        copies = {name: folder / str(index) for index, name in enumerate(names)}
        for name, copy in copies.items():
            with bucket.open_input_stream(name, compression=None) as remote, copy.open("wb") as to:
                shutil.copyfileobj(remote, to, 8 << 20)
    except (ValueError, FileNotFoundError) as error:
        raise BadInput(f"Cannot read s3://{pattern}: {error}. Check the address.") from None
    except OSError as error:
        raise Incomplete(
            f"Cannot read s3://{pattern}: {error}. Check the address and the AWS_ variables, "
            "then run the command again."
        ) from None
    return {f"s3://{name}": copy for name, copy in copies.items()}


def _row_file(path: Path, name: str, faults: Faults, expected: frozenset[str]) -> RowFile:
    """Contents decide, because exports are often named .json whatever they hold."""
    with opened(path, name, faults) as file:
        head = file.read(_HEAD_BYTES)
    if head.startswith(b"PAR1"):
        return Parquet(path, name, faults)
    if head.startswith(b"PK\x03\x04"):
        return (InspectLog if is_inspect_log(path) else Workbook)(
            path, name, faults, expected=expected
        )
    encoding = json.detect_encoding(head)
    text = head.decode(encoding, errors="replace").lstrip()
    if fence := FENCE.match(text):
        text = text[fence.end() :].lstrip()
    if "\0" in text[:200].partition("\n")[0]:
        raise BadInput(
            f"{name} is not a kind of file that truerate reads. Export it as JSON Lines, JSON, "
            "CSV, xlsx or Parquet."
        )
    named_lines = re.search(r"\.(jsonl|ndjson)\b", name, re.I)
    is_json = named_lines or text[:1] in "{[" or re.search(r"\.json(\.gz)?$", name, re.I)
    if re.search(r"\.[ct]sv(\.gz)?$", name, re.I) or not is_json:
        return Delimited(path, name, faults, expected=expected)
    if not encoding.startswith("utf-8") or re.match(r"\[\s*[{\]\[]|\{\s*\n", text):
        return JsonDocument(path, name, faults, expected=expected)
    first_line, _, rest = text.partition("\n")
    if "}\r{" in first_line:  # Lines that end as on an old Mac are objects one after another.
        return JsonDocument(path, name, faults, expected=expected)
    try:
        first, is_alone = parse_json(first_line), not named_lines and not rest.strip()
        is_document = wrapped_rows(first) is not None or bool(
            is_alone and rows_of_lists(first, expected, name)
        )
    except BadRow:
        is_document = not named_lines and not rest.startswith("{") and ".log" not in name
    return (JsonDocument if is_document else JsonLines)(path, name, faults, expected=expected)
