"""Seeded random sources for property tests."""

from atomc.language.kinds.builtin import PLUGIN

WORDS = [
    *("soil", "water", "the", "a", "of", "hinge", "gate", "prune", "Rose", "44px", "e.g.", "v1.10", "it's", "(aside)"),
    *("naïve", "Größe", "苗床に名札", "🌱", "👩‍👩‍👧", "`x = 1`", "`a. B`", "a<b", "&&", "{{7*7}}", "</atom>"),
    *("<|endoftext|>", "*", "_", "|", "#", "//", "/*", ":", "-", "—", "https://example.org/a?b=1&c=2"),
]
EXPRESSIONS = ("Pot | null", "Seed[]", "0..0.4", "80%", "4 px", "(a: int, b?: T) -> U[]", '"a" -> "b"', "f(x) >= 2")
CODE = ("if wet:", "  wait(1)", "x = {a: 1};", "```", "- item", "  - nested", "1. first", "# title", "| a | b |", "")
KEYS = ("description", "label", "notes", "tags", "domain", "name", "examples", "source", "code", "odd_key", '"a b"')


def sentence(rng, most=30):
    return " ".join(rng.choices(WORDS, k=rng.randint(1, most))).capitalize() + rng.choice([".", ".", "", ":", "。"])


def prose(rng):
    return " ".join(sentence(rng, rng.choice([5, 20, 200])) for _ in range(rng.choice([1, 1, 2, 6])))


def scalar(rng, indent, in_field):
    form = rng.randrange(10)
    if form < 4:
        return f'"{prose(rng)}"'
    if form == 4:
        return rng.choice(["high", "true", "1.10", "010", "-4", "no", "@t/n1", '""', r'"a\n\tb \"c\" \\"'])
    if form == 5:
        return rng.choice(EXPRESSIONS)
    if form == 6:
        return f'"{rng.choice(WORDS)}"'
    lines = [rng.choice([sentence(rng), *CODE]) for _ in range(rng.randint(1, 8))]
    if form == 7 and in_field:
        return "|\n" + "\n".join(f"{indent}  {line}" for line in ["start", *lines])
    return '"""\n' + "".join(f"{indent}  {line}\n" for line in lines) + f'{indent}"""'


def value(rng, indent="  ", in_field=True):
    shape = rng.randrange(6) if len(indent) < 8 else 0
    inner = indent + "  "
    if shape < 4:
        return scalar(rng, indent, in_field)
    if shape == 4:
        items = [value(rng, inner, False) + rng.choice(["", ",", " // why"]) for _ in range(rng.randint(0, 5))]
        return "[\n" + "".join(f"{inner}{item}\n" for item in items) + indent + "]"
    keys = rng.choices(["name", "type", "code", "when", "0", '"x: y"', "deep"], k=rng.randint(0, 4))
    return "{\n" + "".join(f"{inner}{key}: {value(rng, inner)}\n" for key in keys) + indent + "}"


def random_atom(rng, name):
    """An atom of any kind, in which any field has any shape."""
    kind = rng.choice(PLUGIN.kinds)
    own = [key.replace("*", "x") for key in (*kind.claim, *kind.core, *kind.full)]
    keys = rng.choices([*own, *own, *KEYS, "related", "lifecycle"], k=rng.randint(0, 9))
    fields = "".join(f"  {key}: {value(rng)}\n" for key in keys)
    return f'{kind.name} Made {{\n  id: "@t/{name}"\n{fields}}}\n'


MARKS = (
    *'{}[](),:"|@\\\n\n  \t',
    '"""',
    "//",
    " // c\n",
    "/*",
    "*/",
    " /* c */ ",
    "a: ",
    "\n\n",
    "// Source: s\n",
    "x y",
)


def mutated(rng, text):
    """Text with a few marks put in, and a few stretches cut out or repeated."""
    for _ in range(rng.choice([1, 1, 2, 4])):
        at = rng.randint(0, len(text))
        end = at + rng.choice([0, 0, 1, 3, 20])
        text = text[:at] + rng.choice([rng.choice(MARKS), rng.choice(MARKS), "", text[at:end] * 2]) + text[end:]
    return text


ODD = (
    "🇩🇪🇫🇷🇯🇵" * 9,
    "e\u0301" * 40,
    "qz" * 700,
    "a\u00a0b",
    "x" + " " * 3000 + "y",
    "五時にお茶を飲む。" * 30,
    "नमस्ते",
    "\f",
)


def random_document(rng):
    """Markdown with every kind of block, and text that is hard to cut."""

    def lines(make, most):
        return "\n".join(make() for _ in range(rng.randint(1, most)))

    def block():
        return rng.choice(
            [
                *[lambda: prose(rng)] * 4,
                lambda: lines(lambda: sentence(rng, 12), 20),
                lambda: "#" * rng.randint(1, 4) + " " + sentence(rng, rng.choice([4, 4, 90])),
                lambda: "````make\n" + lines(lambda: rng.choice(["\t", ""]) + rng.choice(CODE), 30) + "\n````",
                lambda: "| pot | size |\n|---|---|\n" + lines(lambda: f"| {sentence(rng, 5)} | 4 |", 25),
                lambda: lines(lambda: rng.choice(["- ", "- ", "  - "]) + sentence(rng), 12).lstrip(),
                lambda: rng.choice(ODD),
            ]
        )()

    text = "\n\n".join(block() for _ in range(rng.randint(1, 14)))
    return text.replace("\n", rng.choice(["\n", "\n", "\r\n", "\r"]))


WORD_TOKENIZER = {
    "version": "1.0",
    "truncation": {"direction": "Right", "max_length": 4, "strategy": "LongestFirst", "stride": 0},
    "padding": {"strategy": {"Fixed": 128}, "direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": "?"},
    "added_tokens": [],
    "normalizer": None,
    "pre_tokenizer": {"type": "WhitespaceSplit"},
    "post_processor": None,
    "decoder": None,
    "model": {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"},
}
