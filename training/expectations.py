"""What each feature is expected to be worth. Training shrinks the weights towards these, not towards zero.

A few thousand lines are too few to learn from scratch that a heading such as "Decisions" matters.
"""

_LINE = ("",)
_TITLE = ("above:", "label:")
_OUTER = ("outer:",)
_WORTH = [
    (1.0, _LINE, "always must forbid standing rule prefer wants decision lesson remember"),
    (0.5, _LINE, "cause fix limit only instead told change personal relation milestone emphasis place"),
    (0.5, _LINE, "schedule contrast shout someone_does opens_order consequence address url"),
    (0.5, _LINE, "opens_will new_value"),
    (0.3, _LINE, "longer_40 longer_60 longer_90"),
    (-0.5, _LINE, "plan pending passing hedge advice news status done work chat"),
    (-0.5, _LINE, "question numeric percent ratio stamped checkbox kind:row"),
    (-1.0, _LINE, "recurring above:recurring speaker second_hand"),
    (1.0, _TITLE, "rule prefer wants decision lesson remember"),
    (0.5, _TITLE, "always must forbid standing told emphasis personal relation milestone fix cause"),
    (-1.0, _TITLE, "plan pending news study routine status advice hedge"),
    (0.5, ("label:",), "place setup project"),
    (-0.5, ("above:",), "spec work done"),
    (0.5, _OUTER, "rule prefer decision lesson remember"),
    (-0.5, _OUTER, "plan news study routine"),
]
EXPECTED = {
    place + name: worth for worth, places, names in _WORTH for place in places for name in names.split()
}
