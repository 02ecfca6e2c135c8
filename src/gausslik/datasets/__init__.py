"""The book's small data sets. SOURCES.md, beside them, credits each."""

from pathlib import Path
from typing import TYPE_CHECKING

from gausslik.datasets.reading import Rows, read_csv, read_records, read_rows

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Rows", "load", "names", "read_csv", "read_records", "read_rows"]

_FOLDER = Path(__file__).parent


def names() -> list[str]:
    """Return the names of the data sets that :func:`load` knows.

    Examples
    --------
    >>> names()[:3]
    ['anscombe', 'cars', 'engel']
    """
    return sorted(path.stem for path in _FOLDER.glob("*.csv"))


def load(name: str) -> "pd.DataFrame":
    """Return a fresh copy of one of the book's data sets.

    Parameters
    ----------
    name : str
        One of :func:`names`, such as ``"cars"``.

    Examples
    --------
    >>> load("cars").head(2)
       speed  dist
    0      4     2
    1      4    10
    """
    import pandas as pd

    if str(name).lower() not in names():
        raise ValueError(
            f"There is no data set called {name!r}. Choose from {', '.join(names())}, "
            "or open a file of your own with gl.datasets.read_csv."
        )
    return pd.read_csv(_FOLDER / f"{name.lower()}.csv")
