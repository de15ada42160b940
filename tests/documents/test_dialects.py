"""Markup languages: their structure is understood, and their markup gets into no name, summary or context."""

import random
from itertools import pairwise

import pytest

import atomc
from atomc.documents.fragments import closing_line, fragment_blocks, plain_text

FILLER = "Sieve the powder twice before you add any water to the bucket. " * 5
SAMPLES = {
    "a.rst": """\
:orphan:

.. _top:

======
 Kiln
======

.. _Cones: https://example.com/cones
.. |cone| replace:: cone six

Firing ``fast``
```````````````

.. note:: Fire to |cone| with :func:`~kiln.fire`.

- Run this::

      fire --now

.. code-block:: python
   :linenos:

   Title
   -----

=====  ====
Cone   Heat
=====  ====
six    1222
=====  ====

+------+------+
| Cone | Heat |
+======+======+
| ten  | 1285 |
+------+------+

.. versionadded:: 2.0

.. list-table::
   :header-rows: 1

   * - Cone
     - Heat
   * - one
     - 1137
""",
    "a.adoc": """\
= Kiln
:cone: cone six

// A comment.
[#firing]
== Firing `+fast+`

NOTE: Fire to {cone}, as xref:glaze:mixing-glaze.adoc[] says.

.An example
[source,ruby]
----
== Not a title

fire(:now)
----

[WARNING]
====
Wear *gloves*.
====

[cols="1,2"]
|===
|Cone |Heat

|six
a|1222
|===

////
== Hidden
////
. First
.. Nested
""",
    "a.mdx": """\
---
title: Kiln
---

import Tabs from '@theme/Tabs'
import {A,
  B} from './parts'

## Firing {#firing}

<Tabs
  values={[{label: 'Gas', value: 'gas'}]}>
  <TabItem value="gas" label="Gas kiln">

    Open the <Term id="flue">flue</Term> first.

  </TabItem>
</Tabs>

:::warning[Hot]

Wear gloves.

:::
""",
    "a.md": """\
+++
# set by the editor
title = "Kiln"
+++

(firing)=
## Firing ## {: #firing }

!!! tip "Go slowly"
    Raise the heat.

    Then wait.

=== ":octicons-file-code-16: kiln.toml"

    ```toml
    # not a heading

    cone = 6
    ```

::: kiln.Fire
    options:
      members: true
""",
}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_blocks_and_plain_text(name, newline, snapshot):
    text = SAMPLES[name].replace("\n", newline)
    lines = [
        f"{block.shape} {' > '.join(block.path)}: {text[block.start : block.end].replace(newline, '⏎')}\n"
        for block in fragment_blocks(name, "", text)
    ]
    plain = [line.rstrip() + "\n" for line in plain_text(name, "", text).split("\n")]
    snapshot(f"dialects/{name}.txt", "".join([*lines, "\n", *plain]))


@pytest.mark.parametrize(
    ("name", "written", "plain"),
    [
        (
            "a.md",
            r"Use \*args&nbsp;and 2*3*4, not `&amp;` or __init__.",
            "Use *args and 2*3*4, not `&amp;` or __init__.",
        ),
        (
            "a.md",
            '<a name="x"/>See **[the _old_ way][old]**{: .big } in List<String>',
            "See the old way in List<String>",
        ),
        ("a.md", "[![Build](b.svg)](https://example.com/a_(b)) snake_case_name", "Build snake_case_name"),
        ("a.md", "** Cone ** is 2 ** 3 ** 4, as [this](#a b) says.", "Cone is 2 ** 3 ** 4, as this says."),
        ("a.md", "## 1. Mix {#mix}", "1. Mix"),
        ("a.unknown", "> [!NOTE]\n> Mind the ~~gap~~.", "Mind the ~~gap~~."),
        (
            "a.rst",
            "See `the site <https://example.com>`_, Python_ and :pep:`8` [1]_::",
            "See the site, Python and PEP 8:",
        ),
        ("a.rst", r"*Call* ``__init__`` or __del__ with \*args.", "Call `__init__` or __del__ with *args."),
        (
            "a.adoc",
            "See <<big-pots>>, https://example.com[the site^] and {url}/a[that].",
            "See big pots, the site and that.",
        ),
        ("a.adoc", "Press kbd:[F1] for [.path]_my_file_ in C{pp}, `+{x}+`.", "Press F1 for my_file in C++, `{x}`."),
    ],
)
def test_inline_markup(name, written, plain):
    assert plain_text(name, "", written) == plain


def ingested(project, name, text, *flags):
    project.write(name, text)
    project.run("ingest", name, "--scope", "t", "-o", "atoms", *flags)
    atoms = [atomc.parse(path.read_text("utf-8"))[0] for path in (project.root / "atoms").rglob("*.prime")]
    exact = [{key: atom.value(key).text for key in ("text", "continues") if key in atom.fields} for atom in atoms]
    return sorted(
        (atom.fields | texts for atom, texts in zip(atoms, exact, strict=True)),
        key=lambda it: text.find(it.get("text", "\0")),
    )


@pytest.mark.parametrize(
    ("name", "first", "second", "opening"),
    [
        (
            "a.rst",
            "Kiln\n````",
            ".. _x:\n\n:mod:`glaze`\n~~~~~~~~~~~~",
            ".. _Name: https://example.com\n\n.. tip::\n\n   ",
        ),
        ("a.adoc", "= Kiln", "[[x]]\n== `glaze`", ":toc:\n\n[TIP]\n"),
        ("a.mdx", "# Kiln", "## `glaze` {#x}", ":::note\n\n"),
        ("a.md", "# Kiln", '## <a name="x"></a>`glaze`&nbsp;', "!!! tip\n    "),
    ],
)
def test_markup_is_no_name_summary_or_context(project, name, first, second, opening):
    text = f"{first}\n\n{FILLER}\n\n{second}\n\n{opening}Stir it well.\n"
    *_, passage = ingested(project, name, text, "--min-tokens", 5)
    assert passage["text"].startswith(second)
    assert [passage[key] for key in ("name", "summary", "context")] == ["`glaze`", "Stir it well.", "Kiln > `glaze`"]


def test_a_chunks_context_has_no_markup():
    text = f'# On\\-site **kilns**<a name="kilns"></a>\n\n{FILLER}'
    assert atomc.chunk(text, max_tokens=40)[-1].context == "On-site kilns\n\n"


def test_toml_front_matter(project):
    front = '+++\n# set by the editor\ntitle = "Mixing glaze"\ndescription = "How to mix a glaze."\n+++\n'
    top, first, second = ingested(project, "a.md", f"{front}\n{FILLER}\n\n## Storage\n\n{FILLER}\n")
    assert (top["name"], top["summary"]) == ("Mixing glaze", "How to mix a glaze.")
    assert (first["context"], second["context"]) == ("Mixing glaze", "Mixing glaze > Storage")


def test_a_section_too_small_for_a_passage_is_named_in_a_context(project):
    [passage] = ingested(project, "a.md", f"# Kiln\n\n## Firing\n\n{FILLER}\n\n## Cooling\n\nWait.\n")
    assert passage["context"] == "Kiln > Firing; Cooling"


def test_ids_in_plain_markdown_are_those_of_the_first_release(project):
    text = "".join(f"## {title}\n\n{FILLER}\n\n" for title in ("1. Salt &amp; soda", r"[Raku][r] \& <b>ash</b>"))
    assert [it["id"] for it in ingested(project, "a.md", text)[1:]] == [
        "@t/passage-a-salt-amp-soda-aafa9b",
        "@t/passage-a-raku-r-ash-9fb1b5",
    ]


@pytest.mark.parametrize(
    ("name", "opening", "row", "end", "closing", "shape"),
    [
        ("a.md", "```sh", "fire --cone {}", "```", "```", "code"),
        ("a.md", '=== "Gas"\n\n    ~~~sh', "    fire --cone {}", "    ~~~", "    ~~~", "code"),
        ("a.adoc", "[,sh]\n----", "== fire {}\n", "----", "----", "code"),
        ("a.adoc", "|===\n|Cone |Heat\n", "|cone {}\n|very hot\n", "|===", "|===", "table"),
        ("a.rst", ".. code-block:: sh\n", "   fire --cone {}", "", "", "code"),
        ("a.rst", "Run::\n", "   fire --cone {}", "", "", "code"),
        ("a.rst", "====  ====\nCone  Heat\n====  ====", "{:<4}  hot", "====  ====", "", "table"),
        ("a.rst", ".. list-table::\n", "   * - cone {}\n     - very hot", "", "", "table"),
    ],
)
def test_a_cut_block_is_read_again_from_its_passage(project, name, opening, row, end, closing, shape):
    text = "\n".join([opening, *map(row.format, range(40)), end, "", "Let it cool."])
    cut = [it for it in ingested(project, name, text, "--max-tokens", 70) if "continues" in it]
    assert len(cut) > 1
    for passage in cut:
        first = fragment_blocks(name, passage["continues"], passage["text"])[0]
        assert (first.start, first.shape, first.lead.rstrip()) == (0, shape, passage["continues"])
        assert closing_line(name, first.lead) == closing
        assert "very hot" not in passage["text"].partition("\n")[0]  # Rows are kept whole.
    assert fragment_blocks(name, cut[-1]["continues"], text[text.index(cut[-1]["text"]) :])[-1].shape == "prose"


@pytest.mark.parametrize("name", SAMPLES)
def test_any_mix_of_lines_is_covered_once(name):
    pool = [
        *"".join(SAMPLES.values()).split("\n"),
        "::",
        "..",
        "--",
        "+",
        "<a",
        "[,sh]",
        "\xa0",
        "\0",
        ":a: b \\",
        "\f",
    ]
    read_as = {"a.rst": "rst", "a.adoc": "asciidoc", "a.mdx": "mdx", "a.md": "markdown"}[name]
    for seed in range(150):
        chance = random.Random(seed)
        text = "\n".join(chance.choices(pool, k=chance.randrange(1, 40)))
        blocks = fragment_blocks(name, "", text)
        assert all(before.start < before.end <= after.start for before, after in pairwise(blocks)), seed
        plain_text(name, chance.choice(pool), text)
        chunks = atomc.chunk(text, read_as=read_as, max_tokens=30, overlap=0, tokenizer="estimate")
        assert "".join("".join(it.text for it in chunks).split()) == "".join(text.split()), seed
