from gausslik.coursework.student import records
from gausslik.coursework.student.worksheet import Worksheet


def started(room, student):
    work = Worksheet(student, room.course.handout)
    work.seal(*room.course.paper(student).data.values())
    return work


def test_a_right_and_a_wrong_answer_get_the_same_reply(room):
    work = started(room, "ann")
    assert [work.output("sign", x)["text/plain"] for x in "AB"] == ["Recorded: A", "Recorded: B"]
    assert work.output("rss", [1, 2])["text/plain"].startswith(
        "Not recorded. Your answer is a list"
    )


def test_the_summary_forgets_an_answer_whose_cell_then_failed(room, capsys):
    work = started(room, "ann")
    work.output("sign", "A")
    work.output("rss", 1)
    work.begin('answer = = "B"\nwork.record("sign", answer)')
    work.summary()
    out = capsys.readouterr().out
    assert "1 of 6" in out and "Still to do: Sign" in out and "Squares" not in out


def test_an_empty_or_changed_id_is_pointed_out_at_every_answer(room):
    assert "STUDENT_ID is empty" in started(room, "").output("rss", 1)["text/plain"]
    work = started(room, "ann")
    work.namespace["STUDENT_ID"] = "bob"
    assert "changed STUDENT_ID" in work.output("rss", 1)["text/plain"]


def test_data_follow_the_id_but_not_its_case_or_spaces():
    def draw(seed, student):
        return records.generator(seed, student).uniform()

    assert draw("a", " AB7 ") == draw("a", "ab7")
    assert len({draw("a", "007"), draw("a", "7"), draw("b", "7")}) == 3
