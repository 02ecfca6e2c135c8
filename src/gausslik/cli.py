"""The ``gausslik`` command: arguments only."""

import argparse
import contextlib
import io
import sys
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from gausslik.publishing import pdf, site


def _edition(args: argparse.Namespace) -> None:
    from gausslik.publishing.edition.starting import start

    print(f"Wrote {', '.join(start(args.dir))} in {args.dir}.")
    print(f"Edit edition.yml. To see the result, run: gausslik serve --edition {_quoted(args.dir)}")


def _quoted(path: Path) -> str:
    return f'"{path}"' if " " in str(path) else str(path)


def _in_edition(args: argparse.Namespace) -> None:
    """Run a command with the edition in the place of the book."""
    from gausslik.publishing.edition import order, settings, staging

    args.edition = settings.read(args.edition)
    for warning in order.warnings(args.edition):
        print(f"Warning: {warning}", file=sys.stderr)
    # Practice needs the checks of any chapter. It leaves out unreleased solutions by itself.
    shown = args.edition.with_all_released() if args.run is _practice else args.edition
    with staging.staged(shown):
        args.run(args)


def _build(args: argparse.Namespace) -> None:
    serve = "gausslik serve" + " --no-solutions" * args.no_solutions
    if args.edition:
        serve += f" --edition {_quoted(args.edition.folder)}"
        name = "pdf" if args.pdf else "html" + "-no-solutions" * args.no_solutions
        args.out = args.out or args.edition.folder / "_build" / name
    if args.pdf:
        print(f"The PDF is ready: {pdf.build(args.out, solutions=not args.no_solutions)}")
        return
    folder = site.build(args.out, solutions=not args.no_solutions)
    print(f"The site is ready in {folder}. To read it and work its exercises, run: {serve}")


def _serve(args: argparse.Namespace) -> None:
    with site.server(site.run_sphinx(solutions=not args.no_solutions), args.port) as server:
        print(f"Read the book at http://127.0.0.1:{server.server_port}/ (Ctrl+C stops)", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever()


def _notebooks(args: argparse.Namespace) -> None:
    delivery = site.write_notebooks(args.dir)
    print(f"{len(delivery.current)} notebooks in {args.dir} are up to date. Start at index.ipynb.")
    for name in delivery.kept:
        print(f"Kept your {name}. For a fresh copy, rename it and run this again.")


# These commands import their modules late, so that the others start at once.
def _slides(args: argparse.Namespace) -> None:
    from gausslik.publishing.slides import write_slides

    delivery = write_slides(args.dir)
    print(f"The slides are ready. Open {args.dir / 'index.html'}")
    for name in delivery.kept:
        print(f"Kept your {name}.")


def _assign(args: argparse.Namespace) -> None:
    from gausslik.coursework.setting.assigning import assign

    options = {"seed": args.seed, "book_url": args.book}
    if args.edition:
        from gausslik.publishing.edition.pages import assignment_wording

        options["book_url"] = args.book or args.edition.url
        options["reword"] = partial(
            assignment_wording, book=args.edition.book, variance=args.edition.variance
        )
    out = assign(args.name, args.out, **options)
    print(f"Post {out / 'student.ipynb'}: it is all that a student needs.\nKeep the rest private.")


def _practice(args: argparse.Namespace) -> None:
    from gausslik.publishing.practice import check_request, write_practice

    check_request(args.out, args.title)
    options = {"title": args.title, "solutions": not args.no_solutions}
    options["unreleased"] = args.edition.unreleased if args.edition else []
    print("\n".join(write_practice(site.run_sphinx(), args.what, args.out, **options)))


def _grade(args: argparse.Namespace) -> None:
    from gausslik.coursework.grading.run import grade

    options = {name: getattr(args, name) for name in ("roster", "late", "penalty", "rerun")}
    withhold = True if args.withhold == [] else args.withhold
    print(grade(args.course, *args.submissions, **options, withhold=withhold, progress=_progress))


def _mark(args: argparse.Namespace) -> None:
    import webbrowser

    from gausslik.coursework.grading.page.cards import MarkingPage
    from gausslik.coursework.grading.page.server import serve
    from gausslik.coursework.grading.run import apply_entries

    def ready(address: str) -> None:
        print(f"Mark at {address} (Ctrl+C stops)", flush=True)
        if not args.no_browser:  # in a thread, as some browsers do not return until they close
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    page = MarkingPage(args.course, args.marker, args.share)
    serve(page, ready, args.port)
    print(apply_entries(args.course, marker=page.marker))


def _merge(args: argparse.Namespace) -> None:
    from gausslik.coursework.grading.run import apply_entries

    print(apply_entries(args.course, args.copies))


def _term(args: argparse.Namespace) -> None:
    from gausslik.coursework.grading.exports.term import term

    resits = dict(args.resit)
    if len(resits) < len(args.resit):
        raise ValueError("A course can have only one resit.")
    options = {name: getattr(args, name) for name in ("weights", "cap", "missing_as_zero", "out")}
    print("\n".join(term(args.courses, resits=resits, **options)))


def number(text: str) -> float:
    return float(text.rstrip("%,"))


def _progress(done: int, count: int) -> None:
    live = sys.stderr.isatty()
    if live or done * 4 // count > (done - 1) * 4 // count:
        end = "\r" if live and done < count else "\n"
        print(f"Read {done} of {count} files", end=end, file=sys.stderr, flush=True)


def _export(args: argparse.Namespace) -> None:
    from gausslik.coursework.grading.exports.gradebook import export

    print("\n".join(export(args.course, args.gradebook, column=args.column, out=args.out)))


def _gradescope(args: argparse.Namespace) -> None:
    from gausslik.coursework.grading.exports.autograder import make_autograder

    print(f"Upload {make_autograder(args.course, args.out)} as the assignment's autograder.")


def _sample(args: argparse.Namespace) -> None:
    from gausslik.coursework.setting.sample import sample_class

    out = sample_class(args.course, args.out, args.size)
    print(f"Wrote {out / 'submissions.zip'} and {out / 'gradebook.csv'}.")


def _command(
    commands: argparse._SubParsersAction, run: Callable, text: str
) -> argparse.ArgumentParser:
    """Add the command that is named after its function."""
    parser = commands.add_parser(run.__name__.lstrip("_"), help=text, description=text)
    parser.set_defaults(run=run)
    return parser


def _add_coursework(commands: argparse._SubParsersAction) -> None:
    assign = _command(commands, _assign, "make a course: one notebook for the whole class")
    names = "likelihood, inference, assumptions, practice, laboratory, or your own MyST file"
    assign.add_argument("name", metavar="NAME", help=names)
    assign.add_argument("--out", type=Path, required=True, metavar="COURSE", help="a new folder")
    assign.add_argument("--book", default="", metavar="URL", help="the site that feedback links to")
    assign.add_argument("--seed", help="fixes everyone's data; default: a random one")

    def on_course(run: Callable, text: str) -> argparse.ArgumentParser:
        parser = _command(commands, run, text)
        parser.add_argument("course", type=Path, metavar="COURSE", help="the folder from assign")
        return parser

    grade = on_course(_grade, "mark the submissions, without running them")
    grade.epilog = "All but --rerun are remembered, so the second time COURSE is enough."
    grade.add_argument("submissions", nargs="*", metavar="SUBMISSIONS", help="folders or zips")
    grade.add_argument("--roster", metavar="FILE", help="a CSV file with an id column")
    grade.add_argument(
        "--no-roster", dest="roster", action="store_const", const="", help="forget it"
    )
    grade.add_argument("--late", nargs="*", metavar="DIR", help="folders or zips of late work")
    grade.add_argument("--penalty", metavar="POINTS", help="what lateness costs, as in 2 or 10%%")
    withhold = "keep right answers out of the feedback: all, or those of these questions"
    grade.add_argument("--withhold", nargs="*", metavar="LABEL", help=withhold)
    grade.add_argument(
        "--reveal", dest="withhold", action="store_const", const=False, help="undo that"
    )
    grade.add_argument("--rerun", action="store_true", help="also run each one, in bubblewrap")

    mark = on_course(_mark, "mark by hand and settle reviews, in a browser")
    mark.add_argument("--port", type=int, default=0, help="default: any free one")
    mark.add_argument("--no-browser", action="store_true", help="only print the address")
    mark.add_argument("--marker", default="", metavar="NAME", help="recorded with each entry")
    mark.add_argument("--share", default="1/1", metavar="K/N", help="the Kth of N parts to mark")

    merge = on_course(_merge, "take in other markers' marks")
    merge.add_argument("copies", nargs="+", metavar="COPY", help="their course folders or sheets")

    export = on_course(_export, "fill in a Canvas or Moodle gradebook, and zip the feedback")
    export.add_argument("gradebook", metavar="GRADEBOOK", help="the CSV file that it exported")
    export.add_argument("--column", default="", metavar="TITLE", help="the assignment, in Canvas")
    export.add_argument("--out", metavar="FILE", help="default: a new file in COURSE")

    term = _command(commands, _term, "join several courses into one gradebook")
    term.add_argument("courses", nargs="+", metavar="COURSE", help="folders that have been graded")
    term.add_argument("--weights", nargs="+", type=number, metavar="W", help="default: equal ones")
    resit = "a course, and the one that is its resit"
    term.add_argument(
        "--resit", nargs=2, action="append", default=[], metavar=("COURSE", "RESIT"), help=resit
    )
    term.add_argument("--cap", type=number, metavar="PERCENT", help="the most that a resit earns")
    term.add_argument("--missing-as-zero", action="store_true", help="default: leave it blank")
    term.add_argument("--out", metavar="FILE", help="default: term.csv")

    gradescope = on_course(_gradescope, "make a Gradescope autograder")
    gradescope.add_argument("--out", metavar="FILE", help="default: COURSE/autograder.zip")

    sample = on_course(_sample, "make up a class on which to try the grading")
    sample.add_argument("--out", required=True, metavar="DIR", help="a new folder")
    sample.add_argument("--size", type=int, default=30, help="default: 30 students")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="gausslik", description="Why Least Squares?")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    build = _command(commands, _build, "build the website")
    build.add_argument("--out", type=Path, metavar="DIR", help="default: _build/html or _build/pdf")
    build.add_argument("--pdf", action="store_true", help="a PDF in place of the site")

    serve = _command(commands, _serve, "build if needed, and serve to this machine")
    serve.add_argument("--port", type=int, default=8000, help="default: 8000")
    for each in (build, serve):
        each.add_argument("--no-solutions", action="store_true", help="no solutions or self-checks")

    practice = _command(commands, _practice, "make a page of exercises, and its SCORM zip")
    what = "exercises (ex-one-share, 3.1), derivations (eq-loglik) or chapters (07-variance, 7)"
    practice.add_argument("what", nargs="+", metavar="WHAT", help=what)
    practice.add_argument("--out", type=Path, required=True, metavar="DIR")
    practice.add_argument("--title", default="Practice", help="default: Practice")
    practice.add_argument("--no-solutions", action="store_true", help="leave out worked solutions")

    notebooks = _command(commands, _notebooks, "write every chapter as a notebook")
    notebooks.add_argument("dir", type=Path, metavar="DIR")

    slides = _command(commands, _slides, "write a deck of slides for each chapter")
    slides.add_argument("dir", type=Path, metavar="DIR")

    edition = _command(commands, _edition, "start an edition for a course of your own")
    edition.add_argument("dir", type=Path, metavar="DIR", help="a new folder")

    _add_coursework(commands)
    parser.set_defaults(edition=None)
    for name in ("build", "serve", "notebooks", "slides", "practice", "assign"):
        commands.choices[name].add_argument(
            "--edition", type=Path, metavar="DIR", help="your edition, in place of the book"
        )
    return parser


def _unsigned(argv: list[str]) -> list[str]:
    """Let a penalty have its minus sign, which would make it look like an option."""
    return [
        word.lstrip("-") if before == "--penalty" else word
        for before, word in zip(["", *argv], argv, strict=False)
    ]


def main(argv: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows redirects it in a narrow encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = _parser()
    args, rest = parser.parse_known_args(_unsigned(sys.argv[1:] if argv is None else argv))
    if args.run is _grade and not any(word.startswith("-") for word in rest):
        args.submissions += rest  # argparse leaves over any that come after an option
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    # jsonschema would spend seconds importing this optional checker, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        (_in_edition if args.edition else args.run)(args)
    except (ValueError, OSError) as error:
        print(f"gausslik: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(
            "\ngausslik: stopped." if sys.stderr.isatty() else "gausslik: stopped.", file=sys.stderr
        )
        return 130
    return 0
