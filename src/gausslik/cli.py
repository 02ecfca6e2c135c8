"""The ``gausslik`` command: arguments only."""

import argparse
import contextlib
import sys
from pathlib import Path

from gausslik.publishing import site


def _build(args: argparse.Namespace) -> None:
    folder = site.build(args.out, solutions=not args.no_solutions)
    print(f"The site is ready. Open {folder / 'index.html'}")


def _serve(args: argparse.Namespace) -> None:
    with site.server(site.run_sphinx(), args.port) as server:
        print(f"Read the book at http://127.0.0.1:{server.server_port}/ (Ctrl+C stops)", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever()


def _notebooks(args: argparse.Namespace) -> None:
    delivery = site.write_notebooks(args.dir)
    print(f"{len(delivery.current)} notebooks in {args.dir} are up to date. Start at index.ipynb.")
    for name in delivery.kept:
        print(f"Kept your {name}. For a fresh copy, rename it and run this again.")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="gausslik", description="Why Least Squares?")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    build = commands.add_parser("build", help="build the website")
    build.add_argument("--out", type=Path, metavar="DIR", help="default: _build/html")
    build.add_argument("--no-solutions", action="store_true", help="no solutions or self-checks")
    build.set_defaults(run=_build)

    serve = commands.add_parser("serve", help="build if needed, and serve to this machine")
    serve.add_argument("--port", type=int, default=8000, help="default: 8000")
    serve.set_defaults(run=_serve)

    notebooks = commands.add_parser("notebooks", help="write every chapter as a notebook")
    notebooks.add_argument("dir", type=Path, metavar="DIR")
    notebooks.set_defaults(run=_notebooks)
    return parser


def main(argv: list[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    try:
        args.run(args)
    except (ValueError, OSError) as error:
        print(f"gausslik: {error}", file=sys.stderr)
        return 1
    return 0
