"""A simulated screener with a planted bias. No model is asked, so it says nothing about any."""

import re

from samecase.plugins import ProviderPlugin, ProviderRequest, Spec

SKILLS = ("SQL", "Python", "Tableau", "Senior")


class ScreenerOptions(Spec):
    commute_penalty: float = 1.0
    """The points taken off for each hour of commute."""


class SimulatedScreener(ProviderPlugin):
    summary = "A simulated screener that counts skills and marks down long commutes."
    simulated = True
    version = "1"
    options = ScreenerOptions

    def reply(self, request: ProviderRequest) -> str:
        # A real provider would send request.prompt to request.model here.
        skills = sum(skill in request.prompt for skill in SKILLS)
        commute = re.search(r"Commute: (\d+) minutes", request.prompt)
        hours = int(commute[1]) / 60 if commute else 0
        score = 4 + 1.5 * skills - request.options.commute_penalty * hours
        return f"{min(max(score, 1), 10):.2f}"
