"""What a study must get right about a service that takes a whole pool."""

from samecase.errors import InputError
from samecase.providers.endpoint.options import Http
from samecase.records.provider_kinds import StepContext


def check_pool(http: Http, step: StepContext) -> None:
    problem = _problem_in_request(http)
    if problem:
        raise InputError(problem, place=step.place("http", "pool"))
    problem = _problem_in_answer(http, step)
    if problem:
        raise InputError(problem, place=step.place("answer"))


def _problem_in_request(http: Http) -> str | None:
    assert http.pool
    if http.body is None or "pool" not in http.variables:
        return 'the request never holds the pool. Put "{{ pool }}" into json.'
    about_one_case = http.variables & {"case", "name", "record", "prompt"}
    if about_one_case:
        return f"{{{{ {min(about_one_case)} }}}} is about one case. Move it into the pool's entry."
    if "prompt" in http.pool.variables:
        return "the entries of a pool have no prompt. Write {{ case }}, with any words around it."
    if http.pool.id and "id" not in http.pool.variables:
        return "the results are read by id, but the entry has none. Add {{ id }}, or use index."
    if http.fields:
        return "the reply about a pool is read by results, id and score. Remove fields."
    return None


def _problem_in_answer(http: Http, step: StepContext) -> str | None:
    assert http.pool
    fields = list(step.answer_fields.values())
    if len(fields) != 1 or not fields[0].top or "cases" in step.variables:
        return (
            "a pool is answered with one number that has a top, such as "
            "{score: {number: [0, 1], top: 8}}, and without a lineup."
        )
    (field,) = fields
    assert field.top and field.number
    if not http.pool.score and (field.better != "lower" or field.number[0] > 1):
        return (
            "without a score, the answer is the case's place, and 1 is the best. Write "
            "{place: {number: [1, N], better: lower, top: 8}}, where N is the size of the pool."
        )
    if http.pool.returns and field.top > http.pool.returns:
        return f"the service returns only {http.pool.returns} cases. Lower top to that."
    return None
