"""The book's small data sets. SOURCES.md, beside them, credits each."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from gausslik.datasets.reading import Rows, read_records, read_rows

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


def read_csv(
    path: str | PathLike[str],
    *,
    decimal: str | None = None,
    separator: str | None = None,
    encoding: str = "utf-8-sig",
) -> "pd.DataFrame":
    """Read your own CSV file into a DataFrame for :func:`gausslik.fit`: see :ref:`ch-analysis`.

    It finds the separator (comma, semicolon, tab or bar), and passes over empty rows and a title
    above the header. Numbers may have a decimal point or a decimal comma.
    Empty cells and marks such as NA are missing values.
    Where the file could mean two things, you get a ValueError that names the line.

    Parameters
    ----------
    path : str or path
        The file.
    decimal : {".", ","}, optional
        The decimal mark, if the file leaves it in doubt, as 1,234 does.
    separator : str, optional
        The character between cells, if the one found is wrong.
    encoding : str
        That of the file's text, if it is not UTF-8.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "plants.csv")
    ...     _ = path.write_text("day;height\\n1;2,5\\n2;3,25")
    ...     read_csv(path)
       day  height
    0    1    2.50
    1    2    3.25
    """
    from gausslik.datasets.columns import to_frame  # it loads pandas

    return to_frame(
        read_rows(path, separator=separator, encoding=encoding), decimal, Path(path).name
    )
