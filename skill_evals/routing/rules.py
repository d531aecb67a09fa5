"""What the routing and overlap checks can find."""

from skill_evals.model.findings import Rule, severities

CASE_FAILED = Rule(
    "case-failed",
    "routing",
    severities("error"),
    """A prompt of a trigger fixture does not route as the fixture says.

    Usually the description lacks the words that people ask in, or a neighbour has them too.
    If no honest wording can decide the case, mark it `known_hard`: it stays visible, and stops
    failing the run.
    """,
    bad="description: Works with documents.",
    good="description: Fill PDF forms. Use when given a form to complete.",
)
CASE_BROKEN = Rule(
    "case-broken",
    "routing",
    severities("error"),
    """A prompt routed as expected at the base, and no longer does.

    This holds for borrowed prompts too. A near-tie that an unrelated edit tips is not counted.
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
    """A prompt that is borrowed from an eval file does not route as that file says.

    It was written for a real agent, which understands more than shared words. So a miss is a hint
    that a description lacks some words, and no proof that the skill would not load.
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

    The other skill still wins by shared words, but an agent now has two skills to choose from.
    """,
    bad="description: Convert PDFs to text. Use when given a form to complete.",
    good="description: Convert PDFs to text. For forms, use pdf-forms.",
    from_base=True,
)
SKILLS_OVERLAP = Rule(
    "skills-overlap",
    "overlap",
    severities("warning"),
    """Two descriptions claim much the same prompts, and neither says where the line is.

    Merge the skills, or add a sentence such as "For X, use other-skill". A pair that is fine as it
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
    SKILLS_OVERLAP,
)
