"""Run at the start of a build's kernel, so that each figure is also kept as SVG."""


def _keep_vectors() -> None:
    from io import StringIO
    from typing import Any

    from IPython import get_ipython
    from IPython.core.formatters import SVGFormatter

    class Vectors(SVGFormatter):
        def __call__(self, shown: Any) -> str | None:
            figure = shown.still() if type(shown).__name__ == "Explorer" else shown
            if type(figure).__name__ != "Figure":
                return None
            from matplotlib import rc_context

            text = StringIO()
            with rc_context({"svg.hashsalt": "fixed"}):  # so that a rebuild gives the same bytes
                figure.savefig(text, format="svg", metadata={"Date": None})
            return text.getvalue()

    if shell := get_ipython():
        shell.display_formatter.formatters["image/svg+xml"] = Vectors()


_keep_vectors()
