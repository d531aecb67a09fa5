"""The words around a name that say what it is. They are English: other text gets by on form.

A pattern that ends in `$` is for the line up to the name, and one that starts with `_MARKS` for the
rest of the line.
"""

from skill_evals.util.regex import lazy

_MARKS = r"[`*]{0,3}"

# That it is a skill
CALL_VERB = lazy(
    r"(?i)\b(?:(?:re-?)?run(?:s|ning)?|invok\w+|use|using|try|type|see|suggest|recommend|load"
    r"|call|(?:off|over|route|delegate|defer) to)(?: the)?:? [`*\"]{0,3}[/$]?$"
)
RUN_VERB = lazy(r"(?i)\b(?:(?:re-?)?run|invoke):? [`*\"]{0,3}[/$]?$")
HAND_OFF = lazy(r"(?i)\b(?:invoke|off to|delegate to):? (?:the )?(?:`|\*\*)$")
AS_COMMAND = lazy(rf"{_MARKS} (?:skill|slash command|command)\b")
KIND_OF_SKILL = lazy(rf"{_MARKS} (\w+) skill")
USE = lazy(rf"(?i)\buse:?\s+(?:the\s+)?{_MARKS}$")
FOR_X_SEE = lazy(
    r"(?i)\bfor (?!(?:the )?(?:more|details|full|an? example|examples))[^.]{2,120}"
    rf"\bsee (?:the )?{_MARKS}$"
)
NOT_FOR = lazy(
    r"(?i)(?:\bnot (?:use )?for\b[^.]{0,200}|\bfor [^.]{0,200}, |\()"
    rf"(?:use|see) (?:the )?{_MARKS}$"
)
INSTEAD = lazy(rf"{_MARKS}(?: skill)? instead\b")
ENDS_SENTENCE = lazy(rf"{_MARKS}(?:[.;)\"']| skill| instead|\s*$)")
ENDS_CLAUSE = lazy(rf"{_MARKS}(?:[.,;)\"']| (?:instead|for|or|and|when|(?:\w+ )?skill)\b| \(|\s*$)")

# That it is something else
ABOUT_URLS = lazy(
    r"\b(?:(?i:endpoints?|urls?|routes|paths?|pages?|api|https?|curl|folder|directory|flag|switch"
    r"|redirects?|navigate|mount)|route(?! to)|GET|POST|PUT|PATCH|DELETE)\b"
)
TASK_RUNNER = lazy(
    r"\b(?:p?npm|npx|yarn|bun|make|just|task|mise|rake|mvn|gradlew?|nx|artisan)(?: run)? $"
)
AS_TOOL = lazy(rf"{_MARKS} (?:MCP|tool|script|label|tag|scope|event)")

# That it is only an example
PLACEHOLDER = lazy(
    r"(?:^|-)(?:foo|bar|baz|xx+|my|your|some|other|another|example|[xyn])(?:-|$)|(?:^|-)name$"
    r"|^(?:s|skill|command|agent|sub-?agent|sub-skill|plugin|slug)s?(?:-[a-c1-3])?$"
)
INSTANCE = lazy(
    r"(?i)(?:\be\.g\.|\bexamples?\b|such as|\blike\b|\bsay\b|\bnamed\b|\bcalled\b|[❌✗])[^.]{0,80}$"
    rf"|\b(?:an?|new|each|any|every)(?: skill)? {_MARKS}$"
)

# That the author knows that it is not in the repository
FORMER = (
    r"formerly|previously|\brenamed|\breplace[sd]\b|supersede|deprecated|retired|\blegacy\b"
    r"|no longer|merged in|absorb|\bold name|used to be|\balias"
)
GONE = lazy(
    rf"(?i){FORMER}|does(?: not|n't) exist|no such|there is no|pretend"
    r"|\bplanned|not yet|coming soon"
)
ELSEWHERE = lazy(
    rf"{GONE.pattern}|built-?in|third.party|\bexternal|\boptional|\bofficial\b"
    r"|\b(?:if|when|where|unless)\b[^.]{0,60}\b(?:available|installed|present|exists?|enabled)\b"
    r"|\bif you have\b|separately|(?<!-)\binstall|\bmarketplace|\bfuture\b|(?-i:\b[A-Z]\w+ repo\b)"
    r"|\b(?:from|in|of|by) (?!this )(?:the |an? )?\S+(?: \S+)? (?:plugin|repo|repository|pack)\b"
    r"|\b(?:another|other|separate|different) (?:plugin|repo)"
    r"|\b(?:personal|global|user.level|bundled) skill|https?://|~/\."
)
FOREIGN_HEADING = lazy(
    r"(?i)external|upstream|optional|third.party|built-?in|(?<!this )plugin|migrat|deprecated"
)
OWNED = lazy(r"\b[A-Z]\w+['’]s [`*/]{0,3}$")
FROM_OWNER = lazy(rf"{_MARKS}(?: skill)? \(?(?:from|by) (?:[A-Z@\[]|`?[\w-]+/)")
