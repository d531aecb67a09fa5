"""What the routing and overlap checks can find."""

from skill_evals.model.findings import Rule, severities

CASE_FAILED = Rule(
    "case-failed",
    "routing",
    severities("error"),
    """A prompt of a trigger fixture does not route as the fixture says.

    The description does not say that this is its job, or a neighbour claims the job too. Adding
    the prompt's own words only makes this one case pass. If wording cannot decide it, let `ask`
    settle it, or mark it `known_hard`: it stays visible, and stops failing the run.
    """,
    bad="description: Works with documents.",
    good="description: Fill PDF forms. Use when given a form to complete.",
)
CASE_BROKEN = Rule(
    "case-broken",
    "routing",
    severities("error"),
    """A prompt routed as expected at the base, and no longer does.

    A near-tie that an unrelated edit tips is not counted. A prompt from a test for agents counts
    if its verdict is confident on either side, or if the edit draws a warning about the same two
    skills.
    """,
    bad="(an edit to one description, after which another skill's case fails)",
    good="(an edit after which every case routes as before)",
)
KNOWN_HARD_PASSES = Rule(
    "known-hard-passes",
    "routing",
    severities("info"),
    """A case that is marked `known_hard` now passes.

    While the mark stays, nothing would tell you if the case failed again.
    """,
    bad='{"id": "w9", "known_hard": true, "prompt": "Fill this PDF form", ...}',
    good='{"id": "w9", "prompt": "Fill this PDF form", ...}',
)
TRIGGER_MISSES = Rule(
    "trigger-misses",
    "routing",
    severities("error"),
    """A phrase under a skill's `triggers:` does not lead to that skill.

    No agent reads `triggers:`. A phrase works only if the name or description echoes it, and
    those of no other skill echo it better.
    """,
    bad="description: Works with documents.\ntriggers: [fill this form]",
    good="description: Fill a PDF form.\ntriggers: [fill this form]",
)
PROMPT_MISSED = Rule(
    "prompt-missed",
    "routing",
    severities("warning"),
    """A prompt that is borrowed from a test for real agents does not route as that test says.

    It was written for a real agent, which understands more than shared words. So only a clear
    miss draws a warning, one for each pair of skills. Those that are too close to call are summed
    up in one `info`, whatever this rule's level, and `ask` can settle them.

    "Should not trigger" passes unless the skill wins with confidence. `check` shows ten of the
    warnings, and `route` all.

    A prompt is about the skill that its file is in, else the one that a field names, else the one
    that the file or a folder on its path is called after, else its plugin's only skill. A skill
    that its `expected_output` hands the request to may win it too. An eval with no label is a
    positive, unless its id, a tag, a key or a sentence suggests a negative. Then it is not routed.
    """,
    bad="description: Works with documents.",
    good="description: Fill PDF forms. Use when given a form to complete.",
)
PROMPTS_TAKEN = Rule(
    "prompts-taken",
    "routing",
    severities("warning"),
    """An edited or new description wins prompts that were another skill's at the base.

    The prompts are the cases, and phrases drawn from the descriptions at the base. If the move is
    meant, take the words out of the other description, or have it point to this skill.
    """,
    bad="description: Convert PDFs to text, and fill PDF forms.",
    good="description: Convert PDFs to text. For forms, use pdf-forms.",
    from_base=True,
)
PROMPTS_CONTESTED = Rule(
    "prompts-contested",
    "routing",
    severities("warning"),
    """An edited or new description now comes close on prompts that another skill had to itself.

    Or it copies that skill's phrases. The other still wins by shared words, but an agent now has
    two skills to choose from.
    """,
    bad="description: Convert PDFs to text. Use when given a form to complete.",
    good="description: Convert PDFs to text. For forms, use pdf-forms.",
    from_base=True,
)
WORDS_IN_COMMON = Rule(
    "words-in-common",
    "routing",
    severities("info"),
    """An edited or new description comes near another skill's prompts, on a word or two.

    It copies no phrase, and does not read like the other. Most of these are coincidence.
    """,
    bad="(an image skill that gains `optimize for ChatGPT`, a phrase of a search skill)",
    good="(an edit in words that no other skill's prompts have)",
    from_base=True,
)
PHRASES_COPIED = Rule(
    "phrases-copied",
    "overlap",
    severities("warning"),
    """Two descriptions have a list of phrases in common, whatever introduces it.

    An agent that is asked in those words has nothing to choose by. A phrase that a third skill
    has too is taken for boilerplate. A pair that is fine goes under `allow-overlap` in the config.
    """,
    bad='description: Sign PDFs. Good for "fill this form", "tax return".',
    good="description: Sign PDFs. For filling in a form, use pdf-forms.",
)
SKILLS_OVERLAP = Rule(
    "skills-overlap",
    "overlap",
    severities("warning"),
    """Two descriptions claim much the same prompts, and neither says where the line is.

    Merge the skills, or add a sentence such as "For X, use other-skill", where X is something that
    both claim. That is not enough for two that read the same. A pair that is fine as it
    is goes under `allow-overlap` in the config.
    """,
    bad="description: Complete the fields of a PDF form.",
    good="description: Sign a completed PDF form. For filling one in, use pdf-forms.",
)

RULES = (
    CASE_FAILED,
    CASE_BROKEN,
    KNOWN_HARD_PASSES,
    TRIGGER_MISSES,
    PROMPT_MISSED,
    PROMPTS_TAKEN,
    PROMPTS_CONTESTED,
    WORDS_IN_COMMON,
    PHRASES_COPIED,
    SKILLS_OVERLAP,
)
