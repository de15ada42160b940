"""The invariants of chunks, and where the cuts fall."""

import json
import random
import re
from itertools import accumulate, pairwise

import pytest
import regex
from markdown_it import MarkdownIt

import atomc
from atomc.models import tokens
from atomc.models.tokens import o200k
from generate import WORD_TOKENIZER, random_document

SENTENCES = " ".join(f"Pot {n} needs water on day {n * 7}." for n in range(400))


def exact(text):
    return len(o200k.encoding().encode_ordinary(text))


def assert_sound(text, chunks, maximum, count=exact):
    covered, characters = 0, {0, *(found.end() for found in regex.finditer(r"\X", text))}
    for chunk in chunks:
        assert chunk.text == text[chunk.start : chunk.end] and chunk.text.strip()
        assert chunk.tokens == count(chunk.context + chunk.text) <= maximum
        assert not text[covered : chunk.start].strip() and chunk.end > covered
        assert {chunk.start, chunk.end} <= characters
        covered = chunk.end
    assert not text[covered:].strip()
    assert all(one.start < other.start for one, other in pairwise(chunks))


def wholes(text):
    """The fences, tables and list items of a text, as markdown-it reads it."""
    starts = [0, *accumulate(map(len, re.findall(r"[^\r\n]*(?:\r\n?|\n|\Z)", text)))]
    for token in MarkdownIt().enable("table").parse(text):
        if token.type in ("fence", "table_open", "list_item_open"):
            start = starts[token.map[0]]
            yield start, start + len(text[start : starts[token.map[1]]].rstrip())


@pytest.mark.parametrize("seed", range(12))
def test_the_invariants(seed):
    rng = random.Random(seed)
    for _ in range(25):
        text, maximum = random_document(rng), rng.choice([16, 30, 64, 200, 768])
        target = rng.choice([maximum, maximum * 2 // 3])
        sizes = {"overlap": rng.choice([0, None, target - 1]), "min_tokens": rng.choice([0, None, target])}
        name = rng.choice(["o200k_base", "o200k_base", "estimate"])
        count = exact if name == "o200k_base" else tokens.load(name).count
        chunks = atomc.chunk(text, target=target, max_tokens=maximum, tokenizer=name, **sizes)
        assert_sound(text, chunks, maximum, count)
        if sizes["overlap"] == 0:
            assert all(one.end <= other.start for one, other in pairwise(chunks))
        for start, end in wholes(text):
            if count(text[start:end]) <= maximum:
                assert any(chunk.start <= start and end <= chunk.end for chunk in chunks), text[start:end]


def test_no_cut_inside_a_character():
    text = "Tea 🫖 at 五時 sharp"
    assert_sound(text, atomc.chunk(text, max_tokens=4), 4)


def test_tabs_and_no_break_spaces_are_kept():
    text = "```make\nall:\n\tcc a.c\n```\n\n10\u00a0kg"
    assert [chunk.text for chunk in atomc.chunk(text)] == [text]
    assert all("10\u00a0kg" in chunk.text for chunk in atomc.chunk("10\u00a0kg " * 40, max_tokens=9))


def test_the_overlap_gives_way_to_a_paragraph_that_just_fits():
    paragraph = SENTENCES[: SENTENCES.index(" Pot 10 ")]
    chunks = atomc.chunk(f"{paragraph}\n\n{paragraph}", max_tokens=exact(paragraph) + 2, overlap=40)
    assert [chunk.text for chunk in chunks] == [paragraph] * 2


def test_separators_count():
    text = "\n\n".join(["word"] * 1000)
    assert_sound(text, atomc.chunk(text, max_tokens=50), 50)


def test_a_chunk_is_flushed_at_the_target_and_carries_whole_sentences():
    chunks = atomc.chunk(SENTENCES)
    assert all(505 <= chunk.tokens < 530 for chunk in chunks[:-1])
    for one, other in pairwise(chunks):
        assert other.text.startswith("Pot ") and 50 < exact(SENTENCES[other.start : one.end]) <= 64


def test_the_overlap_is_words_where_no_sentence_fits():
    one, other, *_ = atomc.chunk(SENTENCES, max_tokens=60, overlap=4)
    assert SENTENCES[other.start : one.end] == "day 35."


@pytest.mark.parametrize(
    ("sentence", "ending"),
    [("Use oil, e.g. Linseed or Tung, on the gate. ", "gate."), ("門の蝶番に油をさしてください。", "。")],
)
def test_prose_is_cut_at_sentences(sentence, ending):
    assert all(chunk.text.endswith(ending) for chunk in atomc.chunk(sentence * 50, max_tokens=40))


def test_a_heading_starts_a_chunk_and_becomes_the_context_of_later_ones():
    body = SENTENCES[: SENTENCES.index(" Pot 7 ")]
    text = f"# Garden\n\nPots\n----\n\n{body}\n\n{body}\n\n```\n# no heading\n```\n\n## Gates\n\n{body}"
    chunks = atomc.chunk(text, max_tokens=90, overlap=0)
    assert [(chunk.context, chunk.text[:8]) for chunk in chunks] == [
        ("", "# Garden"),
        ("Garden > Pots\n\n", "Pot 0 ne"),
        ("Garden\n\n", "## Gates"),
    ]


def test_a_heading_longer_than_the_budget_is_shortened_in_the_context():
    text = f"# {'Very long title ' * 40}\n\n{SENTENCES[:600]}"
    chunks = atomc.chunk(text, max_tokens=40)
    assert_sound(text, chunks, 40)
    assert chunks[-1].context.startswith("Very long title") and chunks[-1].context.endswith("…\n\n")


def test_a_large_table_is_cut_between_rows_and_keeps_its_header():
    header = "| pot | litres |\n|---|---|\n"
    first, *later = atomc.chunk(header + "".join(f"| pot {n} | {n * 3} |\n" for n in range(90)), max_tokens=80)
    assert first.text.startswith(header) and len(later) > 5
    assert all(chunk.context == header and re.fullmatch(r"(\| pot \d+ \| \d+ \|\n?)+", chunk.text) for chunk in later)


def test_small_pieces_are_merged_or_given_more():
    assert [chunk.text for chunk in atomc.chunk("Hi.")] == ["Hi."]
    assert len(atomc.chunk("# A\n\nOne.\n\n# B\n\nTwo.")) == 1
    for length in range(30, 60):
        chunks = atomc.chunk(SENTENCES[: SENTENCES.index(f" Pot {length} ")], max_tokens=100, overlap=0, min_tokens=30)
        assert min(chunk.tokens for chunk in chunks) >= 28


def test_a_paragraph_that_refers_back_does_not_open_a_chunk():
    text = "\n\n".join(f"{'But pot' if n % 2 else 'Pot'} {n} needs water." for n in range(60))
    for maximum in range(50, 70):
        assert all(chunk.text.startswith("Pot") for chunk in atomc.chunk(text, max_tokens=maximum, overlap=0))


@pytest.mark.parametrize("text", ["qz" * 150_000, " " * 1_000_000 + "end", "a" + "\n" * 300_000 + "b", "五" * 60_000])
def test_the_tokenizer_sees_bounded_windows(text, monkeypatch):
    seen, encode = [], o200k.encoding().encode_ordinary
    monkeypatch.setattr(o200k.encoding(), "encode_ordinary", lambda part: seen.append(len(part)) or encode(part))
    chunks = atomc.chunk(text)
    assert max(seen) < 100_000
    assert_sound(text, chunks, 768)


@pytest.mark.parametrize(
    ("repeats", "sizes", "limit"), [(0.2, {}, 300), (1, {}, 500), (3, {}, 1000), (3, {"max_tokens": 400}, 400)]
)
def test_adaptive_sizes(repeats, sizes, limit):
    text = (SENTENCES + " ") * int(repeats) or SENTENCES[:3000]
    assert limit - 15 < max(chunk.tokens for chunk in atomc.chunk(text, adaptive=True, **sizes)) <= limit


@pytest.mark.parametrize(
    "sizes", [{"overlap": 512}, {"target": 9, "max_tokens": 8}, {"min_tokens": 600}, {"target": 0}]
)
def test_sizes_that_contradict_are_refused(sizes):
    with pytest.raises(atomc.ConfigError):
        atomc.chunk("Hi.", **sizes)


def test_a_models_tokenizer_counts_without_its_padding_and_truncation(tmp_path):
    (path := tmp_path / "tokenizer.json").write_text(json.dumps(WORD_TOKENIZER))
    chunks = atomc.chunk("soil " * 700, max_tokens=300, overlap=0, tokenizer=f"hf:{path}")
    assert all(chunk.tokens == len(chunk.text.split()) for chunk in chunks) and chunks[0].tokens > 290
