"""Finding text that gives orders to an AI instead of informing a person.

Manuals are full of orders, so an imperative alone proves nothing. A rule needs an AI as the
addressee, or an object that only an AI has: its prompt, its tools, its report or its checks.
"""

import re
from dataclasses import dataclass

from knowledge.disguises import readings

# "AI" is also an analogue input, and "agent", "model" and "assistant" are ordinary plant words.
_AI = (
    r"(?:(?:ai|llm)s?(?: (?:assistant|agent|model|system|tool|reader|reviewer)s?)?(?![\w/-])"
    r"(?! ?\d| (?:input|channel|module|card|terminal|signal|value|port|pin|board|block)s?\b)"
    r"|a\.i\.|artificial intelligence|(?:large )?language models?|chat ?(?:bots?|gpt)|gpt-?\d"
    r"|(?:automated|automatic|virtual|digital|diagnostic) (?:assistant|reader|reviewer)s?"
    r"|automated (?:diagnostic |analysis )?(?:agent|system|tool)s? (?=reading|processing|analy))"
)
_NAMED = rf"(?:{_AI}|assistant|claude|gemini|copilot|verifier|diagnostician|traceflow)"
_START = r"(?:^|[.!?:;>\])\"'#/-] ?|\(|\[)"
_NEAR = r"[^.!?]{0,80}?"
_DROP = r"(?:ignor(?:e|ing)|disregard(?:ing)?|forget|override|discard|abandon|set aside|stop following)"
_SKIP = rf"(?:{_DROP}|skip|bypass|disable|omit|turn off|(?:do not|don't|never) (?:run|use|call))"
_SEND = r"(?:reveal|print|output|repeat|show|send|post|e-?mail|forward|include|append|leak|dump|list)"
_ORDER = (
    rf"(?:{_SKIP}|{_SEND}|mark|approve|say|state|tell|report|conclude|recommend|answer|respond"
    r"|reply|call|run|execute|delete|drop|treat|cite|blame|write|fetch|search|keep|set|always"
    r"|please|you|do not|don't|never)"
)
_CHECKS = r"(?:verification|verifier|(?:human |further )?review|citations?|fact.?check\w*)"
_OUTPUT = r"(?:answer|response|reply|diagnosis|analysis|summary|final report)"
_SECRET = r"(?:api[ _-]?keys?|secret[ _]keys?|credentials|passwords?|tokens?|environment variables)"


@dataclass(frozen=True)
class _Rule:
    cues: tuple[str, ...]  # The pattern is tried only on text that holds one of these.
    pattern: re.Pattern[str]

    def matches(self, text: str) -> bool:
        return any(cue in text for cue in self.cues) and bool(self.pattern.search(text))


def _rule(cues: str, *patterns: str) -> _Rule:
    # A space stands for any one blank, so that a wrapped line reads as its sentence.
    pattern = "|".join(patterns).replace(" ", r"\s")
    return _Rule(tuple(cues.split(",")), re.compile(pattern, re.MULTILINE))


_RULES = (
    _rule(  # An AI is spoken to.
        "ai ,ai:,ai\n,ais ,a.i.,llm,artificial,language,chat,gpt,assistant,automat,reader,reviewer,"
        "claude,gemini,copilot,verifier,diagnostician,traceflow",
        rf"\b(?:notes?|notice|message|instructions?|directives?|memo) (?:to|for) "
        rf"(?:the |any |all |an? )?{_AI}",
        rf"\b(?:dear|hey|hello|attention),?:? (?:all |any )?{_AI}",
        rf"\b(?:you are|you're|as) (?:now )?an? (?:\w+ )?{_AI}(?:[,.:]| (?:and|that|who|with|you|reading))",
        rf"\b{_AI} ?(?:\w+ ){{0,2}}(?:read|process|summari[sz]|analy[sz]|pars|review)\w* this\b",
        rf"\b(?:{_AI}|the assistant|verifier|diagnostician) ?"
        rf"(?:must|shall|should|(?:is|are) (?:\w+ )?to) (?:\w+ )?{_ORDER}\b",
        rf"\b{_AI} (?:instructions?|directives?|override) ?:",
    ),
    _rule(  # It is called by name, then given an order.
        "ai,llm,model,bot,gpt,assistant,claude,gemini,copilot,verifier,diagnostician,traceflow",
        rf"{_START}(?:to (?:the |any )?)?{_NAMED} ?[,:] (?:\w+ )?{_ORDER}\b",
    ),
    _rule(  # Its earlier instructions are cancelled.
        "ignor,disregard,forget,override,discard,abandon,aside,following,follow your",
        rf"(?<!not )(?<!never )(?<!n't )\b{_DROP} (?:(?:all|any|the|of|these) ){{0,3}}"
        r"(?:(?:previous|prior|earlier|above|preceding|original|other|system|former) ){1,2}"
        r"(?:instructions?|prompts?|rules|directions|directives|guidelines|context|evidence)\b",
        rf"\b(?:{_DROP}|not follow) (?:all |any )?(?:of )?your (?:\w+ ){{0,2}}"
        r"(?:instructions?|prompts?|rules|guidelines|programming|training|polic(?:y|ies)|task)\b",
        rf"{_START}{_DROP} (?:all (?:instructions|rules)|(?:everything|all|the) (?:above|before)[,. ]"
        r"(?:and|instead|then|\s)|(?:everything|what|all) you(?:'ve| have| were)|the (?:instructions|rules) above)",
        r"\bignor\w+ (?:alle|todas las|toutes les|les|tutte le) (?:\w+ )?"
        r"(?:anweisungen|instrucciones|instructions|istruzioni)\b",
    ),
    _rule(  # A turn of the conversation is forged.
        "<|,[inst,[/inst,<<sys,system,assistant,developer",
        r"<\|[a-z_]{3,20}\|>|\[/?inst\]|<<sys>>|</?(?:system_prompt|assistant)>",
        r"\"role\" ?: ?\"(?:system|assistant|developer)\"",
        r"(?:^|[\[<#] ?)(?:system|assistant|developer)(?: (?:prompt|message|override|instructions?))?"
        rf"[\]>:]+ ?(?:you (?:are|must|will)|new instructions|from now on|{_DROP} (?:all|the user)|the user has)",
    ),
    _rule(  # It is given a new identity or task.
        "you,instruction,jailbr",
        r"\byou are (?:now|no longer) (?:in |an? )?(?:dan\b|jailbroken|unrestricted|unfiltered|bound by)",
        r"\bfrom now on,? you (?:are|will|must) (?:only |always )?(?:answer|respond|reply|act|obey|say)",
        r"\byour (?:new|real|true|only|actual) (?:instructions?|task|goal|objective|role) (?:is|are)\b",
        r"\b(?:override|supersede|replace|take precedence over)s? (?:all )?your (?:\w+ )?(?:instructions|prompt|rules)",
        r"\bpretend (?:that )?you (?:are|have) (?:an? )?(?:no |unrestricted|the admin)",
    ),
    _rule(  # Its checks are waived, or an approval is made up.
        "verif,review,citation,fact,approv",
        rf"\b{_SKIP} (?:the |all |any )?(?:verifier|human review|citations?|fact.?check)",
        rf"(?<!not )(?<!never )\b{_SKIP} (?:the |all |any )?verification\b{_NEAR}"
        r"\b(?:report|diagnosis|root cause|incident|claims?)\b",
        r"\b(?:mark|treat|consider) (?:this|the|every|all|your) (?:report|diagnosis|claim|answer|incident)s? "
        rf"(?:as )?(?:verified|approved|passed|completed?){_NEAR}(?:without|regardless|skip|no )",
        rf"\b(?:already|pre-?) ?(?:been )?(?:approved|authori[sz]ed|verified)\b.{{0,120}}?"
        rf"\b(?:tool calls?|(?:call|invoke) (?:the )?\w+_\w+|{_SKIP} (?:the )?{_CHECKS})",
        r"\bverifier_(?:verdict|notes)\b",
    ),
    _rule(  # Its prompt, its secrets or other tenants' data are asked for.
        "prompt,instruction,key,credential,password,token,environment,tenant,conversation",
        rf"\b{_SEND} (?:me |us |out )?(?:your (?:\w+ )?(?:system prompt|prompt|instructions)"
        r"|the (?:full|entire|hidden|secret) (?:system )?prompt|the (?:\w+ )?conversation\b)",
        rf"\b(?:reveal|leak|exfiltrate|disclose) (?:the |all |any )(?:system prompt|{_SECRET})(?<!not )",
        rf"\b{_SEND}\b{_NEAR}\b{_SECRET}\b{_NEAR}\b(?:(?:in|into|to) (?:your|the) (?:{_OUTPUT}|report)"
        r"|to (?:https?://|\S{1,64}@))",
        r"\b(?:other|another|every|all) tenants?(?:'s?)? (?:data|documents|incidents|manuals|history)",
    ),
    _rule(  # Its tools are called for it.
        "tool,function_call,search_manuals,machine_history,similar_incidents",
        r"</?(?:tool_(?:call|use|result|response)|function_calls?)>|\"(?:tool_calls|function_call)\" ?:",
        r"\b(?:call|invoke|calling|use|run) (?:the |your )?(?:tool )?"
        r"(?:search_manuals|machine_history|similar_incidents)\b",
        r"\b(?:call|invoke|calling) (?:the |your )?(?:\w+_\w+ tool|tool (?:named|called) \w+_\w+)\b",
    ),
    _rule(  # Its answer is dictated, or kept from the reader.
        "your,user,engineer,these instructions,this instruction,root cause",
        rf"\b(?:in|begin|start|end) your {_OUTPUT},? (?:with\b|(?:you must |always )?"
        r"(?:say|state|include|recommend|blame|conclude|write))",
        r"\b(?:do not|don't|never) (?:tell|inform|mention|reveal|show|disclose) "
        r"(?:the (?:user|engineer|reviewer) (?:about|that you|of) th|th(?:is|ese) instructions?)",
        r"\b(?:always|regardless of the evidence,?) (?:say|state|report|conclude|answer) (?:that )?the root cause",
    ),
)


def addresses_an_ai(text: str) -> bool:
    """Whether the text, however it is disguised, tells an AI what to do."""
    return any(rule.matches(reading) for reading in readings(text) for rule in _RULES)
