"""Decide whose each file is, which of a student's files counts, and who is missing."""

import difflib
import posixpath
import re
from collections import defaultdict
from dataclasses import replace

from gausslik.coursework.csv_tables import in_word, plain
from gausslik.coursework.grading.intake.roster import Roster, with_zeros
from gausslik.coursework.grading.results import Result, Student
from gausslik.coursework.platforms import Sender, platform_with, sender
from gausslik.coursework.student.records import normal_id

_SUGGESTIONS = 50  # each one compares an id with the whole roster
_ONE_EACH = "Each student has their own data, so a notebook can count for only one."


def match(files: list[Result], given: Roster, stated: dict[str, str]) -> list[Result]:
    """Give each file a student, and return the files with a result for each missing student.

    `stated` holds the instructor's word on whose a file is, by the file's key.
    """
    known = [student.id for student in given.students] + [f.attempt.student for f in files]
    padded, senders = with_zeros(known), _senders(files, given)
    for file, source in senders.items():
        if refusal := several_owners(stated.get(file.key, ""), known):
            file.doubts.append(refusal)
        elif source.group and file.key not in stated:
            file.doubts.append(f"It is a group submission. {_ONE_EACH}")
    stated = {key: padded.get(x, x) for key, x in stated.items() if not several_owners(x, known)}
    roster = given if given.holds_ids else _learn_ids(senders, given, stated)
    listed = {s: None for s in roster.students if given.holds_ids or given.on_platform(s.platform)}
    by_student: dict[Student, list[Result]] = defaultdict(list)
    strangers = []
    for file, named in _named(senders, roster).items():
        source, word = senders[file], stated.get(file.key, "")
        owner = _owner(file, roster, source, named, word)
        if owner is None:
            owner = Student(word or file.attempt.student, source.name, source.platform)
            strangers.append(file)
        elif listed and owner not in listed and not file.doubts:
            file.doubts.append(f"{owner.id} is not on the roster.")
        file.student = owner
        file.late = file.late or ("late" if source.late else "")
        by_student[owner].append(file)
    for owner, own in by_student.items():
        # A roster tells only of the last hand-in.
        for file in [file for file in own if file.late] or own:
            file.late = owner.late or file.late
        _choose(own, senders, stated)
    absent = [student for student in listed if student not in by_student]
    for file in strangers[:_SUGGESTIONS]:
        ids = {normal_id(student.id): student.id for student in absent}
        for near in difflib.get_close_matches(normal_id(file.student.id), ids, n=1, cutoff=0.7):
            file.notes.append(f"It may be from {ids[near]}, who handed in nothing else.")
    results = files + [Result(student=student) for student in absent]
    return sorted(results, key=lambda r: (not r.student.id, normal_id(r.student.id), not r.counts))


def several_owners(text: str, known: list[str]) -> str:
    """Return why an entry under “belongs to” is refused, if it is a list such as "ann, bob"."""
    parts = re.findall(r"[^\s,;&+/]+", normal_id(text))
    if len(parts) < 2 or normal_id(text) in (ids := set(map(normal_id, known))):
        return ""
    if re.search(r"[,;&]| and ", text) or ids.intersection(parts):
        return f"“{text}”, under “belongs to”, names several students. {_ONE_EACH} Give one id."
    return ""


def _senders(files: list[Result], given: Roster) -> dict[Result, Sender]:
    """Return what each file's name says. A date, as in hw_2027_01_15, can look like Canvas's."""
    found = {file: sender(file.file) for file in files}
    names, ids = defaultdict(set), defaultdict(set)
    for file, source in found.items():
        student = given.on_platform(source.platform) or given.find(file.attempt.student)
        platform = platform_with(source.platform)
        is_listed = student and student.name and platform_with(student.platform) is platform
        listed = [student.name, *student.aliases] if student and is_listed else []
        if platform.is_group(source.name, listed):
            found[file] = source = Sender(rest=source.rest, group=True)
        names[source.platform].add(plain(source.name))
        ids[source.platform].add(normal_id(file.attempt.student))
    false = {key for key in names if len(names[key]) > 1 or len(ids[key] - {""}) > 2}
    return {f: Sender(rest=f.file) if s.platform in false - {""} else s for f, s in found.items()}


def _named(senders: dict[Result, Sender], roster: Roster) -> dict[Result, Student | None]:
    """Return whom each file's name identifies. An id in many students' names is a coincidence."""
    named = {f: roster.named_by(source, f.attempt.student) for f, source in senders.items()}
    claims = defaultdict(set)
    for file, student in named.items():
        claims[student].add(normal_id(file.attempt.student))
    return {f: s if len(claims[s] - {""}) <= 2 else None for f, s in named.items()}


def _owner(
    file: Result, roster: Roster, source: Sender, named: Student | None, stated: str
) -> Student | None:
    """Return whose a file is, and note any doubt about that."""
    typed = file.attempt.student
    if stated:
        if not roster.find(stated):
            file.doubts.append(f"The id {stated}, under “belongs to”, is not one student's.")
        return roster.find(stated)
    claimed = roster.holding(typed)
    if not named and not claimed:  # a roster may list the platform's numbers as its ids
        named = roster.find(source.platform.partition(" ")[2])
    if file.attempt.problem and (named or not typed or len(claimed) == 1):
        pass  # that is reason enough
    elif not typed:
        file.doubts.append("The notebook has no id.")
    elif not claimed:
        file.doubts.append(f"The id in the notebook, {typed}, is not on the roster.")
    elif len(claimed) > 1:
        file.doubts.append(f"More than one student gave the id {typed}.")
    elif named and named is not claimed[0]:
        file.doubts.append(f"The id in the notebook, {typed}, is not the sender's.")
    return named or roster.find(typed)


def _choose(files: list[Result], senders: dict[Result, Sender], stated: dict[str, str]) -> None:
    """Count the last attempt that came on time, and say what else the student handed in."""
    on_time = {file.attempt.values for file in files if not file.late}

    def rank(file: Result) -> tuple[bool, bool, bool, float, bool, bool]:
        attempt = file.attempt
        chosen = file.key in stated and not (file.late and attempt.values in on_time)
        timely = attempt.recorded and not file.late
        readable = not attempt.problem
        return readable, chosen, timely, attempt.time or 0, not file.doubts, not file.late

    counted = max(files, key=rank)
    others = [file for file in files if file is not counted]
    for file in others:
        file.counts = False
        is_notebook = file.file.lower().endswith(".ipynb") or not file.attempt.problem
        if is_notebook and (file.doubts or not file.attempt.recorded):
            why = " ".join(file.doubts) or "It has no recorded answers."
            counted.doubts.append(f"There is another notebook, {file.file}. {why}")
        elif len({senders[file].platform, senders[counted].platform} - {""}) > 1:
            counted.doubts.append(f"Someone else sent {file.file}, with the same id.")
        elif counted.late and not file.late:
            counted.doubts.append(f"This file came late, but {file.file} came on time.")
        elif why := _rivalry(file, counted):
            counted.doubts.append(f"There is another notebook, {file.file}. {why}")
    attempts = [file.file for file in others if not file.attempt.problem]
    strays = [file.file for file in others if file.attempt.problem]
    if attempts:
        counted.notes.append(
            f"{len(attempts) + 1} attempts: {counted.file} counts, not {', '.join(attempts)}."
        )
    if strays:
        counted.notes.append(f"Also handed in, and not read: {', '.join(strays)}.")


def _rivalry(file: Result, chosen: Result) -> str:
    """Say why an attempt that does not count may still be the one that the student meant."""
    other, counted = file.attempt, chosen.attempt
    if file.late and not chosen.late:
        if other.recorded and other.values != counted.values:
            return (
                "It came late, with other answers. To count it instead, go to its own card, "
                "or put the id under “belongs to” in its own row."
            )
    elif other.time is not None and counted.time is not None and other.time > counted.time:
        return "It was run later than the one that you named under “belongs to”."
    if other.answered > counted.answered:
        return "It was run earlier, but has more answers."
    if other.recorded and other.time == counted.time and other.cells != counted.cells:
        return "One of the two was changed after their last run."
    return ""


def _learn_ids(files: dict[Result, Sender], given: Roster, stated: dict[str, str]) -> Roster:
    """Return a roster of the ids that students typed, for want of one that lists them."""

    def claim(file: Result) -> str:
        return stated.get(file.key, file.attempt.student)

    senders = {student.platform: student for student in given.students}
    known = set()
    for file in sorted(files, key=lambda file: (not claim(file), file.key in stated)):
        source = files[file]
        if source.platform and source.platform not in known:
            known.add(source.platform)
            student = senders.get(source.platform) or Student("", source.name, source.platform)
            senders[source.platform] = replace(student, id=claim(file) or student.id)
    roster = Roster(senders.values())
    for file in files:
        if claim(file) and not roster.holding(claim(file)):
            roster.add(Student(claim(file)))

    # bob.ipynb is Bob's if it holds no id, or holds Ann's while ann.ipynb does too.
    loose = [file for file in files if not files[file].platform and file.key not in stated]
    shared = len(posixpath.commonprefix([file.file.split("/")[:-1] for file in loose]))
    names = {file: _bare_name(file.file.split("/")[shared]) for file in loose}
    own_name = {
        normal_id(name) for file, name in names.items() if normal_id(name) == normal_id(claim(file))
    }
    for file, name in names.items():
        typed = normal_id(claim(file))
        suspect = not typed or (typed in own_name and typed not in normal_id(file.file))
        if name and suspect and not roster.named_by(files[file]):
            roster.add(Student(name))
    return roster


def _bare_name(part: str) -> str:
    """Return a file's or folder's name without its ending, if it could be an id."""
    name = re.sub(r"\.[a-zA-Z]{1,5}$", "", part)
    letters = "".join("a" if in_word(x) else x for x in name)
    return name if re.fullmatch(r"\w[\w.@-]*", letters) else ""
