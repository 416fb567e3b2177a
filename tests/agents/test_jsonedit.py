import json

import json5
from hypothesis import given
from hypothesis import strategies as st

from curator_tui.agents.install.jsonedit import rewrite

keys = st.text("ab/\"'{,é", max_size=3)
values = st.recursive(
    st.none() | st.integers(2, 9) | st.text("x/*\"'\\,]\n", max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=6,
)
objects = st.dictionaries(keys, values, max_size=4)
gaps = st.sampled_from(["", " ", "\n  ", "\r\n\t", " // it's, {so}\n", "/* ] */"])


def typed(value, draw):
    """JSON5 with blanks and comments wherever they may stand."""
    if not isinstance(value, dict | list):
        return json.dumps(value)
    if isinstance(value, dict):
        parts = [f"{json.dumps(key)}:{draw(gaps)}{typed(inner, draw)}" for key, inner in value.items()]
    else:
        parts = [typed(inner, draw) for inner in value]
    body = ",".join(draw(gaps) + part + draw(gaps) for part in parts)
    body += "," * (bool(parts) and draw(st.booleans())) + draw(gaps)
    return f"{{{body}}}" if isinstance(value, dict) else f"[{body}]"


@given(objects, objects, st.data())
def test_any_change_reads_back(old, new, data):
    assert json5.loads(rewrite(typed(old, data.draw), new)) == new


@given(objects, objects, st.sampled_from([None, 2, 4, "\t"]))
def test_strict_json_stays_strict(old, new, indent):
    assert json.loads(rewrite(json.dumps(old, indent=indent), new)) == new


@given(objects, values, st.sampled_from([None, 2, "\t"]))
def test_adding_and_removing_gives_the_same_bytes(old, value, indent):
    text = json.dumps(old, indent=indent)
    assert rewrite(rewrite(text, {**old, "ours": value}), old) == text


def test_comments_and_bare_keys_stay():
    text = "// mine\n{\n\tport: 0x10, // why\n\t'list': ['a'] // last\n}\n"
    changed = rewrite(text, {"port": 16, "list": ["a", "b"], "new": {"on": True}})
    assert changed == (
        "// mine\n{\n\tport: 0x10, // why\n\t'list': ['a', \"b\"], // last\n"
        '\t"new": {\n\t\t"on": true\n\t}\n}\n'
    )
    assert rewrite(changed, {"port": 16, "list": ["a"]}) == text
