"""Lists and dicts as Python and NumPy print them, which is how pandas saves them in a CSV cell."""

import ast
import re
import warnings
from typing import Any

_TOKEN = re.compile(
    r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|,\s*dtype=[^)]*+|array\(|[\w.+-]+|\S""", re.DOTALL
)


def printed_value(text: str) -> Any:
    """Raises ValueError or SyntaxError if it is no such value.

    NumPy puts no commas between items, and Python would read `['a' 'b']` as `['ab']`.
    """
    tokens: list[str] = []
    for token in _TOKEN.findall(text):
        if token == "...":
            raise ValueError("NumPy left items out")
        if token[0] == "," and len(token) > 1:
            continue
        if tokens and tokens[-1] not in "[{(,:" and token not in "]}),:":
            tokens.append(",")
        tokens.append({"array(": "(", "nan": "None"}.get(token, token))
    with warnings.catch_warnings(action="ignore"):
        return ast.literal_eval("".join(tokens))
