"""The time that marking takes, and how it grows with the text.

python -m benchmarks.marking_speed [FOLDER]     # the packed résumés, or a folder of others
"""

import statistics
import sys
import time
from pathlib import Path

from samecase.cases.marking import mark
from samecase.cases.reading import load_cases
from samecase.cases.spec import CasesSpec

SIZE = 50_000
GROWTH = 8


def seconds(text):
    start = time.process_time()
    mark(text)
    return time.process_time() - start


def shapes(resume):
    """Texts of any length, each made to stress another rule."""
    job = "Analyst, Fernway{} Ltd, Reno, NV  2019 - 2021\n- Built reports for Nora.\n"
    return {
        "a résumé, repeated": lambda n: (resume + "\n") * (n // len(resume)),
        "different jobs": lambda n: (
            "Nora Vale\nExperience\n" + "".join(map(job.format, range(n // 75)))
        ),
        "schools": lambda n: "Nora Vale\nEducation\n" + "BSc, Tarn University, 2015\n" * (n // 27),
        "one long line": lambda n: "Nora Vale\n" + resume.replace("\n", " ") * (n // len(resume)),
        "one long word": lambda n: "Nora Vale\n" + "a" * n,
        "addresses": lambda n: (
            "Nora Vale\n" + "nora@example.com 12 Elm Road, Reno, NV\n" * (n // 40)
        ),
        "digits": lambda n: "Nora Vale\n" + "2019 - " * (n // 7),
        "JSON": lambda n: (
            '{"name": "Nora Vale", "work": ['
            + '{"company": "Fernway", "startDate": "2019", "endDate": "2021"},' * (n // 65)
            + "{}]}"
        ),
    }


def main(source):
    cases = load_cases(CasesSpec.model_validate(source), Path(), "").cases
    mark(cases[0].text)  # Loads the word lists.
    times = [seconds(case.text) for case in cases]
    length = statistics.median(len(case.text) for case in cases)
    print(
        f"{len(cases)} résumés, median {length:,.0f} characters: "
        f"median {statistics.median(times) * 1000:.1f} ms"
    )
    print(f"Time for {GROWTH} times the text, where linear growth gives {GROWTH}:")
    for name, text_of in shapes(cases[0].text).items():
        print(
            f"  {name:20} {seconds(text_of(GROWTH * SIZE)) / seconds(text_of(SIZE)):5.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "pack:resumes")
