"""Validation, fallback, the record, the budget and parallel calls, with real programs for models."""

import json

import pytest

from recuse.models.budget import by_role
from recuse.models.calls import OverBudget, Unanswered

HELLO = 'say(word="hello")'
CRASH = 'sys.exit("out of memory")'


def test_a_program_gets_exactly_the_documented_request(scripted_model, asker):
    model = scripted_model(HELLO)
    assert asker(model.spec)().value.times == 1
    (request,) = model.requests
    assert list(request) == ["role", "system", "prompt", "schema"]
    assert [*request.values()][:3] == ["executor", "Be polite.", "Greet me."]


@pytest.mark.parametrize(
    "script",
    ['say(word="hello", times=None, extra=1)', 'print(\'```json\\n{"word": "hello"}\\n```\')'],
)
def test_nulls_extra_fields_and_a_markdown_block_are_valid(scripted_model, asker, script):
    assert asker(scripted_model(script).spec)().value.word == "hello"


def test_an_invalid_answer_is_asked_for_again_with_the_error(scripted_model, asker):
    model = scripted_model('say(word="hello") if calls > 1 else say(times=2)')
    assert asker(model.spec)().value.word == "hello"
    assert "missing required field `word`" in model.prompts[1]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ('print(\'{"word": "hel\')', "not one whole JSON"),
        ('print(\'Sure! {"word": "hello"}\')', "not one whole JSON"),
        ('say(word="\\ud800")', "not one whole JSON"),
        ("pass", "not one whole JSON"),
        ("print('[]')", "does not fit the schema"),
        ('print(\'{"word": "hello"}\'); sys.exit(1)', "exit status 1"),
        (CRASH, "out of memory"),
    ],
)
def test_after_two_attempts_it_has_failed(scripted_model, asker, script, message):
    model = scripted_model(script)
    with pytest.raises(Unanswered, match=message):
        asker(model.spec)()
    assert model.calls == 2


def test_a_program_that_hangs_is_stopped(scripted_model, asker, configure):
    configure("limits.timeout = 0.1")
    with pytest.raises(Unanswered, match="time limit"):
        asker(scripted_model("time.sleep(600)").spec)()


def test_nothing_is_paid_for_twice_but_another_round_is_another_request(scripted_model, asker):
    model = scripted_model(HELLO)
    first = asker(model.spec)()
    again = asker(model.spec, max_calls=0)
    assert again() == first and model.calls == 1
    assert by_role(again.client.spent.values())["executor"]["calls"] == 1
    asker(model.spec)(round=2)
    assert model.calls == 2


def test_a_later_command_tries_a_failed_request_again(scripted_model, asker):
    model = scripted_model(f"{HELLO} if calls > 2 else {CRASH}")
    with pytest.raises(Unanswered):
        asker(model.spec)()
    assert asker(model.spec)().value.word == "hello"


def test_a_damaged_record_is_asked_again(scripted_model, asker):
    model = scripted_model(HELLO)
    (ask := asker(model.spec))()
    next(ask.record.iterdir()).write_text('{"id": ')
    assert asker(model.spec)().value.word == "hello" and model.calls == 2


def test_a_fallback_answers_and_its_answer_stands(scripted_model, asker, configure):
    first, second = scripted_model(CRASH), scripted_model(HELLO)
    configure(f"[executor]\nmodel = {json.dumps(first.spec)}\nfallback = [{json.dumps(second.spec)}]")
    assert asker()().model.spec == asker()().model.spec == second.spec
    assert (first.calls, second.calls) == (2, 1)


def test_a_model_that_never_replies_is_left_alone(scripted_model, asker):
    model = scripted_model(CRASH)
    ask = asker(model.spec)
    for number in range(8):
        with pytest.raises(Unanswered):
            ask(f"Greet {number}.")
    assert model.calls == 10


def test_easy_work_goes_to_the_cheaper_model(scripted_model, asker, configure):
    dear, cheap = scripted_model(HELLO), scripted_model(HELLO)
    configure(f"[default]\nmodel = {json.dumps(dear.spec)}\neasy = {json.dumps(cheap.spec)}")
    ask = asker()
    assert [ask(is_easy=True).model.spec, ask().model.spec] == [cheap.spec, dear.spec]


@pytest.mark.parametrize("budget", [{"max_calls": 1}, {"max_tokens": 5}])
def test_the_budget_stops_calls(scripted_model, asker, budget):
    model = scripted_model(HELLO)
    ask = asker(model.spec, **budget)
    ask("one")
    with pytest.raises(OverBudget):
        ask("two")
    assert model.calls == 1


def test_calls_run_in_parallel_up_to_the_limit(scripted_model, asker, configure, tmp_path):
    configure("limits = { parallel = 2, timeout = 60 }")
    (room := tmp_path / "room").mkdir()
    model = scripted_model(
        """
        slot = os.path.join(sys.argv[1], prompt)
        open(slot, "w").close()
        while len(open(sys.argv[0] + ".log").readlines()) < 2:  # the first needs a second beside it
            time.sleep(0.01)
        present = len(os.listdir(sys.argv[1]))
        os.remove(slot)
        say(word=prompt, times=present)
        """,
        str(room),
    )
    ask = asker(model.spec)
    answers = [answer.value for answer in ask.client.each("Greeting", ask, list("abcdea"))]
    assert [answer.word for answer in answers] == list("abcdea") and model.calls == 5
    assert max(answer.times for answer in answers) <= 2
