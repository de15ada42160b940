"""The built-in kinds, declared through the plugin interface.

None has required fields or field types, because in real corpora any field may be missing, and may be a
string, a list or an object. A kind's `core` starts with the field that is the point of the kind.
"""

from atomc.language.kinds.kind import Kind, Plugin


def _kind(name: str, description: str, claim: str, core: str, full: str, **layouts: str) -> Kind:
    """Declare a kind. Keys are separated by spaces, and each keyword lists the keys with that layout."""
    layout = {key: style for style, keys in layouts.items() for key in keys.split()}
    return Kind(name, description=description, claim=claim.split(), core=core.split(), full=full.split(), layout=layout)


# fmt: off
PLUGIN = Plugin(kinds=(
    _kind(
        "fact", "A true statement, with a level of confidence.",
        claim="statement definition",
        core="quantitative counter-conditions confidence applies-to",
        full="evidence",
    ),
    _kind(
        "term", "The definition of a word.",
        claim="meaning definition",
        core="aliases",
        full="disambiguate-from",
    ),
    _kind(
        "value", "A named constant.",
        claim="constant value",
        core="variants type",
        full="usage",
        value="constant value", members="variants",
    ),
    _kind(
        "category", "A named group of similar things.",
        claim="description category",
        core="members parent",
        full="composition-rules",
    ),
    _kind(
        "example", "A case worth copying.",
        claim="description shows",
        core="what-to-copy demonstrates pattern-applied",
        full="url brand observed code what-to-skip aesthetic-notes",
    ),
    _kind(
        "counter-example", "A case that went wrong, and why.",
        claim="description",
        core="why-bad why failures fails bad-code anti-pattern",
        full="good-code why-good detection remediation",
    ),
    _kind(
        "source", "A work that other atoms cite.",
        claim="title",
        core="author year url type",
        full="relevant-sections publisher isbn",
    ),
    _kind(
        "metric", "A measure, with its unit and thresholds.",
        claim="description formula",
        core="thresholds range unit",
        full="measurement variables common-causes",
        members="variables",
    ),
    _kind(
        "step", "One action that a method can call.",
        claim="description action signature",
        core="body effect errors",
        full="preconditions postconditions",
        steps="body",
    ),
    _kind(
        "check", "A test that passes or fails.",
        claim="description success-criterion check",
        core="predicate how-to-verify signature severity validates",
        full="failure-message failure-message-template evaluation-method tools false-positive-rate fix-suggestion",
        steps="how-to-verify",
    ),
    _kind(
        "transform", "A function from one form to another.",
        claim="description signature",
        core="input output pure inverse",
        full="body example",
        expression="body",
    ),
    _kind(
        "tool", "A program or service that can be called.",
        claim="description signature",
        core="package external output-type",
        full="usage capabilities",
        members="output-type",
    ),
    _kind(
        "method", "Ordered steps to a result.",
        claim="description",
        core="steps body items input output uses",
        full="success-criteria scoring pass-condition",
        steps="body", list="items",
    ),
    _kind(
        "rule", "What must or must not be done.",
        claim="claim statement rule label",
        core="exceptions severity applies-to applies-when checks",
        full="remediation severity-combination failure-mode verify-by code",
    ),
    _kind(
        "taxonomy", "A division of a subject into classes.",
        claim="description",
        core="members buckets axis invariants",
        full="styles roles groups",
    ),
    _kind(
        "pattern", "A solution to a problem that recurs.",
        claim="description solution problem",
        core="solution use-when composition",
        full="structure behavior a11y code css facts uses gotchas",
    ),
    _kind(
        "anti-pattern", "A tempting mistake, and what to do instead.",
        claim="description shape",
        core="instead-do remediation why-bad fails-because trap severity",
        full="detection detection-heuristics structure",
    ),
    _kind(
        "type", "The shape of some data.",
        claim="description",
        core="fields invariants",
        full="example",
        members="fields",
    ),
    _kind(
        "persona", "A stance to adopt, and what it implies.",
        claim="description posture",
        core="implies school composition contract",
        full="example-brands",
    ),
    _kind(
        "voice", "A way of writing.",
        claim="description tone",
        core="register emphasis emotional-arc prohibitions",
        full="patterns",
    ),
    _kind(
        "constraint", "A limit that must hold.",
        claim="statement claim",
        core="exceptions limit values rule threshold pass warn block target severity applies-to",
        full="approved-alternatives enforcement",
    ),
    _kind(
        "template", "Text or code to fill in.",
        claim="description",
        core="body code template parameters language",
        full="usage-notes accessibility tested-in",
        code="body template",
    ),
    _kind(
        "provocation", "A question that tests an assumption.",
        claim="question prompt",
        core="trigger intent",
        full="resolution-paths",
    ),
    _kind(
        "collection", "Atoms that are used together.",
        claim="description",
        core="includes members orchestration target",
        full="entry-point recommended-implementation",
    ),
    _kind(
        "scope", "Where a body of knowledge applies, and where it does not.",
        claim="description focus",
        core="applies-to out-of-scope preconditions members",
        full="environment",
    ),
    _kind(
        "tradeoff", "A choice between competing goals, and how to make it.",
        claim="description tension",
        core="decision axes options",
        full="cost-of-*",
        sides="axes options",
    ),
    _kind(
        "principle", "A value that guides many decisions.",
        claim="statement claim",
        core="implications applies-to",
        full="attributed-to",
    ),
    _kind(
        "feedback", "Lessons learnt from using an atom.",
        claim="description observation",
        core="lessons target ai-confidence",
        full="observations",
    ),
    _kind(
        "passage", "A part of a document, word for word.",
        claim="summary",
        core="context rewrite continues text",
        full="message-id written-by",
        verbatim="text rewrite", code="continues",
    ),
    _kind(
        "section", "A summary of neighbouring passages or sections.",
        claim="summary",
        core="context includes",
        full="written-by",
        verbatim="context",
    ),
))
# fmt: on
