"""The ``gausslik`` command: arguments only."""

import argparse
import contextlib
import sys
from collections.abc import Callable
from pathlib import Path

from gausslik.publishing import pdf, site


def _build(args: argparse.Namespace) -> None:
    if args.pdf:
        print(f"The PDF is ready: {pdf.build(args.out, solutions=not args.no_solutions)}")
        return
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


# The coursework commands import their modules late, so that the others start at once.
def _assign(args: argparse.Namespace) -> None:
    from gausslik.coursework.setting.assigning import assign

    out = assign(args.name, args.out, seed=args.seed, book_url=args.book, install=args.install)
    print(f"Post {out / 'student.ipynb'} for the whole class. Keep the rest of {out} private.")


def _grade(args: argparse.Namespace) -> None:
    from gausslik.coursework.grading.run import grade

    options = {"roster": args.roster, "rerun": args.rerun}
    print(grade(args.course, *args.submissions, **options, progress=_progress))


def _progress(done: int, count: int) -> None:
    live = sys.stderr.isatty()
    if live or done * 4 // count > (done - 1) * 4 // count:
        end = "\r" if live and done < count else "\n"
        print(f"Read {done} of {count} files", end=end, file=sys.stderr, flush=True)


def _export(args: argparse.Namespace) -> None:
    from gausslik.coursework.grading.gradebook import export

    print("\n".join(export(args.course, args.gradebook, column=args.column, out=args.out)))


def _gradescope(args: argparse.Namespace) -> None:
    from gausslik.coursework.grading.autograder import make_autograder

    print(f"Upload {make_autograder(args.course, args.out)} as the assignment's autograder.")


def _sample(args: argparse.Namespace) -> None:
    from gausslik.coursework.setting.sample import sample_class

    out = sample_class(args.course, args.out, args.size)
    print(f"Wrote {out / 'submissions.zip'} and {out / 'gradebook.csv'}.")


def _add_coursework(commands: argparse._SubParsersAction) -> None:
    assign = commands.add_parser("assign", help="make a course: one notebook for the whole class")
    names = "likelihood, inference, assumptions, practice, or the path of your own MyST file"
    assign.add_argument("name", metavar="NAME", help=names)
    assign.add_argument("--out", type=Path, required=True, metavar="COURSE", help="a new folder")
    assign.add_argument("--book", default="", metavar="URL", help="the site that feedback links to")
    assign.add_argument("--install", default="", metavar="WHAT", help="what students pip install")
    assign.add_argument("--seed", help="fixes everyone's data; default: a random one")
    assign.set_defaults(run=_assign)

    def command(name: str, run: Callable, text: str) -> argparse.ArgumentParser:
        parser = commands.add_parser(name, help=text, description=text)
        parser.add_argument("course", type=Path, metavar="COURSE", help="the folder from assign")
        parser.set_defaults(run=run)
        return parser

    grade = command("grade", _grade, "mark the submissions, without running them")
    grade.add_argument("submissions", nargs="+", metavar="SUBMISSIONS", help="folders or zips")
    grade.add_argument("--roster", metavar="FILE", help="a CSV file with an id column")
    grade.add_argument("--rerun", action="store_true", help="also run each one, in bubblewrap")

    export = command("export", _export, "fill in a Canvas or Moodle gradebook")
    export.add_argument("gradebook", metavar="GRADEBOOK", help="the CSV file that it exported")
    export.add_argument("--column", default="", metavar="TITLE", help="the assignment, in Canvas")
    export.add_argument("--out", metavar="FILE", help="default: a new file in COURSE")

    gradescope = command("gradescope", _gradescope, "make a Gradescope autograder")
    gradescope.add_argument("--out", metavar="FILE", help="default: COURSE/autograder.zip")

    sample = command("sample", _sample, "make up a class on which to try the grading")
    sample.add_argument("--out", required=True, metavar="DIR", help="a new folder")
    sample.add_argument("--size", type=int, default=30, help="default: 30 students")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="gausslik", description="Why Least Squares?")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    build = commands.add_parser("build", help="build the website")
    build.add_argument("--out", type=Path, metavar="DIR", help="default: _build/html or _build/pdf")
    build.add_argument("--pdf", action="store_true", help="a PDF in place of the site")
    build.add_argument("--no-solutions", action="store_true", help="no solutions or self-checks")
    build.set_defaults(run=_build)

    serve = commands.add_parser("serve", help="build if needed, and serve to this machine")
    serve.add_argument("--port", type=int, default=8000, help="default: 8000")
    serve.set_defaults(run=_serve)

    notebooks = commands.add_parser("notebooks", help="write every chapter as a notebook")
    notebooks.add_argument("dir", type=Path, metavar="DIR")
    notebooks.set_defaults(run=_notebooks)

    _add_coursework(commands)
    return parser


def main(argv: list[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    # jsonschema would spend seconds importing this optional checker, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        args.run(args)
    except (ValueError, OSError) as error:
        print(f"gausslik: {error}", file=sys.stderr)
        return 1
    return 0
