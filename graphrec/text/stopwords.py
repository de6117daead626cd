"""English words that say nothing about a topic. Shorter ones than these never become tokens."""

_GROUPS = (
    # Determiners and quantities.
    "the this that these those all any both each either neither every few less least many more most much none "
    "other others another own same several some such enough one two",
    # Pronouns.
    "you your yours yourself yourselves him his himself she her hers herself its itself our ours ourselves "
    "they them their theirs themselves mine myself who whom whose what which whoever whatever "
    "anybody anyone anything everybody everyone everything nobody nothing somebody someone something",
    # Auxiliaries and light verbs.
    "are was were been being has have had having does did doing done can cannot could may might must shall should "
    "will would ought get gets got getting let lets",
    # What an apostrophe leaves of a negation.
    "ain aren couldn didn doesn don hadn hasn haven isn mustn shouldn wasn weren wouldn",
    # Prepositions.
    "about above across after against along among around before behind below beside between beyond down during "
    "except for from into off onto out over per since through throughout till toward towards under until upon via "
    "with within without",
    # Conjunctions.
    "and but nor yet although because though unless whereas whether while than then however therefore thus",
    # Adverbs of place, time, manner and degree.
    "here there where when why how now again already always ever never often once soon still "
    "also almost else even just not only quite rather really too very yes",
)

STOP_WORDS = frozenset(word for group in _GROUPS for word in group.split())
