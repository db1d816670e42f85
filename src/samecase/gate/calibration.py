"""The saved record of how well a judge agrees with people, and when it can be relied on."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import Literal

from samecase.errors import listing
from samecase.files.validation import saved
from samecase.gate.grading import judge_fingerprint, judge_of
from samecase.messages import Message, Quoted
from samecase.spec import Spec
from samecase.study.loading import Study

_LEAST_CORRELATION = 0.7
_MOST_DAYS = 90


class Calibration(Spec):
    format: Literal[1] = 1
    made: date
    judge: str
    """A hash of the judge's model, settings, prompt and rubric."""
    served_by: tuple[str, ...]
    texts: int
    unanswered: int
    correlation: float
    """Spearman's, between the judge's grades and people's mean scores."""
    low: float
    high: float

    @property
    def usable(self) -> bool:
        return self.correlation >= _LEAST_CORRELATION


def why_uncalibrated(study: Study, served_by: Sequence[str] = ()) -> Message | None:
    """Why the judge cannot be relied on. `served_by` names the models that just answered for it."""
    path = study.folder / judge_of(study).calibration
    if not path.is_file():
        return Message("it has not been calibrated")
    calibration = saved(Calibration, path)
    if calibration.judge != judge_fingerprint(study):
        return Message("its calibration was made for another prompt, rubric or model")
    if not set(served_by) <= set(calibration.served_by):
        models = Quoted(listing(served_by))
        return Message("it is now served by ", models, ", and was calibrated on another model")
    if not calibration.usable:
        correlation = calibration.correlation
        return Message(f"it correlates {correlation:.2f} with people, under {_LEAST_CORRELATION}")
    age = (datetime.now(UTC).date() - calibration.made).days
    if age > _MOST_DAYS:
        return Message(f"its calibration is {age} days old, over {_MOST_DAYS}")
    return None
