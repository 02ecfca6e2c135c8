"""An array with a value for each coefficient, which a name can pick out."""

from typing import Any

import numpy as np

from gausslik.arrays import Array


class NamedArray(np.ndarray):
    """``fit.coef["speed"]`` is ``fit.coef[1]``. Whatever is computed from it has no names."""

    _names: list[str] | None = None

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            key = position(key, self._names)
        elif isinstance(key, list) and key and isinstance(key[0], str):
            key = [position(name, self._names) for name in key]
        return self.view(np.ndarray)[key]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array.view(np.ndarray)

    def __reduce__(self) -> Any:
        return named, (self.view(np.ndarray), self._names)

    def __deepcopy__(self, memo: Any) -> Any:
        return named(self.copy(), self._names)

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))


def named(values: Array, names: list[str] | None) -> Array:
    """Return the same values, with a name for each row."""
    view = values.view(NamedArray)
    view._names = names
    return view


def position(name: str, names: list[str] | None) -> int:
    """Return where a coefficient stands."""
    if names is None:
        raise ValueError(f"A computed array has no names. Pick out {name!r} first, then compute.")
    if name not in names:
        raise ValueError(f"There is no coefficient called {name!r}. The names are {names}.")
    return names.index(name)
