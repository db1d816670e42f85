import base64
import html
import json
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samecase.providers.secrets import Redactor

SPELLINGS = {
    "plain": str,
    "upper case": str.upper,
    "JSON with escaped slashes": lambda key: json.dumps(key)[1:-1].replace("/", "\\/"),
    "JSON in JSON": lambda key: json.dumps(json.dumps(key)[1:-1].replace("/", "\\/"))[1:-1],
    "unicode escapes": lambda key: "".join(f"\\u{ord(each):04X}" for each in key),
    "URL": lambda key: quote(key, safe=""),
    "URL twice": lambda key: quote(quote(key, safe=""), safe=""),
    "HTML": html.escape,
    "HTML numbers": lambda key: "".join(f"&#{ord(each)};" for each in key),
    "hexadecimal": lambda key: key.encode().hex(),
}
KEYS = st.text('abXY019/+=-_&<"', min_size=12, max_size=20).map(lambda key: f"sk{key}z")


@settings(max_examples=30)
@given(KEYS, st.sampled_from(sorted(SPELLINGS)))
def test_a_key_goes_in_any_spelling_and_nothing_else_does(key, spelling):
    said = f"7, 50% sure. ({SPELLINGS[spelling](key)})"
    assert Redactor([key]).from_text(said) == "7, 50% sure. ([key])"


@pytest.mark.parametrize("user", ["", "a:", "ab:", "abc:"])
def test_a_key_goes_from_basic_authentication(user):
    key = "sk-0123456789abcdefghij"
    said = Redactor([f"Bearer {key}"]).from_bytes(base64.b64encode(f"{user}{key}".encode()))
    assert b"[key]" in said and len(said) < 16


def test_a_placeholder_is_no_secret():
    assert Redactor(["none", ""]).from_text("none of them") == "none of them"
