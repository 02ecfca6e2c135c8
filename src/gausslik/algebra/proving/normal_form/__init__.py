"""The normal form: expressions that reduce to the same form are equal.

Each module extends the one before: ``forms`` (polynomials), ``factors``, ``signs``, ``elementary``
(powers, logs, exponentials), ``sums``, ``moments``, ``equality``, ``assumptions``, and ``normal``,
which reads sympy expressions. ``constants`` and ``series`` stand to one side.
"""
