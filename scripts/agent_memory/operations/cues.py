"""The wordings that mark a decision, an open item or a standing wish, in English and Chinese.

Each is matched against one lower-cased sentence. Chinese cues are apart, so English text never compiles them.
"""

from __future__ import annotations

import re

_CLAUSE = r"(?:^|[,;:—] ?|\b(?:so|then|and|but|ok|okay|also|yes|yeah|fine|actually),? )"
_WE = r"\b(?:we|i)"
_CHOOSE = (
    r"(?:use|go|keep|stick|stay|switch|drop|adopt|make it|take|skip|move|standardi[sz]e|pin|cap|call it|settle"
    r"|pick|ditch|scrap|leave|store|host|limit)"
)
_NOT = r"(?:n't|\bnot|\b(?:have|has|is|are|did|was)nt)"
_WHEN = (
    r"(?:tomorrow|tonight|later|afterwards|(?:next|this) (?:week|weekend|month|sprint|time|session|afternoon|evening)"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|after (?:the|that|lunch)|over the|in the morning|myself|once )"
)

ENGLISH = {
    "decision": (
        rf"(?:{_WE}(?:'ve| have)? (?:also |just |finally |both |all |now )?|{_CLAUSE})"
        r"(?:decided|chose|chosen|opted|settled on|went with|gone with|agreed (?:to|on|that)|picked(?! up)|landed on)\b",
        rf"\blet'?s (?:just |not |also )?(?:{_CHOOSE}|do (?!it|that|this)|not)\b(?! on\b| ahead| a look| back| through| over)",
        rf"\bwe(?:'ll| will|'re going to| are going to) (?:just |not |also )?{_CHOOSE}\b",
        r"\bi(?:'ll| will) (?:just )?(?:go with|stick with|stay with|take the)\b",
        rf"(?:{_WE}(?:'re|'m| are| am) |{_CLAUSE})(?:going with|sticking (?:with|to)|staying (?:on|with)|switching"
        r"|keeping|dropping|standardi[sz]ing on|opting)\b",
        rf"{_WE}(?:'re|'m| are| am) not (?:doing|going with|using|adding|supporting|migrating|switching|buying)\b",
        rf"{_WE}(?:'re|'m| are| am|'ll| will|'ve)? (?:using|used?|kept|keep|put|made|set|stored?)\b.{{0,120}}"
        r"\b(?:rather than|instead of)\b",
        r"^(?:final )?(?:decision|decided|verdict|final answer|final call|new rule|new policy|agreed)\b ?[:,—-] ?\w",
        r"\b(?:the|our|my) (?:final )?(?:decision|choice|pick) is\b|\bis the (?:approach|plan|winner|way to go)\b",
        r"\w it is(?:[.!,;]|$| then)|\boff the table\b|\b(?:that's|it's) (?:settled|decided|final)\b.{12}",
    ),
    "user decision": (
        rf"{_CLAUSE}(?:just |please )?(?:go with|go for|stick (?:with|to)|stay (?:on|with)|standardi[sz]e on|switch to"
        r"|scrap|ditch|settle on|default to)\b",
        r"\b(?:from now on|going forward|from here on|from here out)\b",
        r"\w stays?\b(?: where| as| put| until| on| in| at| the| for| \w+ed|[.,;]|$)",
        rf"{_CLAUSE}(?:use|keep) .{{2,80}}(?:instead|rather than|, not |for now|, then|because)",
        r"^(?:ok(?:ay)?|fine|yes|yeah|right|alright|good|agreed)[,.]? (?:just )?(?:use|keep|drop|skip|make it|take the) ",
        r"^[\w£$€][^,]{2,50},? then[.!]?$|\w wins\b",
    ),
    "not decision": (
        rf"{_NOT} (?:yet |really |even )?(?:decided|chosen|settled|agreed|picked|sure)|\bundecided|\bleaning\b",
        r"\b(?:if|whether|unless|maybe|perhaps|might|could|would|should we|suppose|wonder|probably|thinking)\b",
        r"\b(?:last year|years ago|back in|used to|originally)\b|\b(?:keep|stay) (?:you|me|in touch|in mind|an eye|going)",
        r"\b(?:what|how|why|where|as|whatever|which|that) (?:\w+ ){0,3}it is\b",
    ),
    "pending": (
        r"^(?:todo|to-do|to do|pending|next|next steps?|next up|remaining|outstanding|follow[- ]?up|action item|open item"
        r"|still (?:to do|open)|left to do|not done(?: yet)?|note to self|reminder|one loose end|for later) ?[:—] ?\w",
        r"\bstill (?:needs?|ha(?:ve|s) to|to (?:do|be)|open|outstanding|pending|missing|left|owe|unfinished|untested"
        r"|waiting (?:on|for)|gotta|on (?:my|the) (?:list|plate))\b",
        rf"{_NOT} (?:been |yet )?(?:\w+ ){{0,6}}yet\b|\bnot yet \w+|\byet to\b|\bremains? to be\b",
        r"\b(?:remains?|is|are) (?:outstanding|unfinished|left to)\b|\boutstanding[.;]|\bthat (?:only |just )?leaves\b",
        r"\b(?:the )?next step is\b|\bwhat(?:'s| is) left is\b|\bwhat remains\b|\b(?:only|one|last) (?:thing|piece|step|item)"
        r" (?:left|remaining)\b|\bremaining (?:work|task|step|item)s? (?:is|are)\b",
        r"\bremind me to\b|\b(?:don't|dont|mustn't|can't) forget to\b|\bi owe\b|\bha(?:s|ve) to wait\b",
        r"\b(?:separate|follow-up|later) (?:pr|commit|ticket|change)\b|\b(?:get|come back) to (?:it|that|this|them) ",
        r"\b(?:leav(?:e|ing)|left|deferr?(?:ed|ing)?|park(?:ed|ing)?|sav(?:e|ing)) .{0,60}\b(?:for|until|till|to) "
        r"(?:later|tomorrow|next|another|a follow|after)",
        rf"(?:{_WE}(?:'ll| will| need to| have to| must|'ve got to| gotta)|^(?:gotta|need to|have to|will)) .{{0,100}}\b{_WHEN}",
        rf"{_WE}(?:'ll| will) (?:still |also )?(?:have|need) to\b",
        r"\bnext,? (?:we|i)(?: need to| have to| must|'ll need)\b",
    ),
    "not pending": (
        r"\b(?:nothing|none|no)\b(?: \w+){0,3} (?:left|pending|outstanding|remain\w*|open|to do|needed)\b|^\w+: (?:none|nothing)",
        r"\b(?:if|unless|maybe|might|would|someday|perhaps|whether|want me to|let me know|no longer|don't need|no need)\b",
        rf"{_NOT} (?:yet |really )?(?:decided|sure|know|convinced)",
    ),
    "decision list": (r"^(?:key |design |final )?(?:decisions?(?: made)?|what we (?:decided|agreed)|agreed|decided)$",),
    "pending list": (
        r"^(?:[\w']+ ){0,4}(?:next steps?|to-?dos?|to do|remaining|remains?|follow[- ]?ups?|action items?|outstanding|left"
        r"|open (?:items?|tasks?|work)|still open|pending|not (?:yet )?done|known gaps|loose ends|next)(?: \w+){0,3}$",
    ),
    "wish": (
        rf"{_WE} (?:really |much |usually |generally |strongly )?(?:prefer|hate|dislike|always want|never want)\b",
        rf"{_CLAUSE}(?:please )?(?:always|never|do not|don't|dont|avoid) (?!mind|know|worry|think|forget|care|see|get|have|rem)\w",
        r"\b(?:must(?: not)?|mustn't|(?:we|you) (?:can't|cannot)|from now on|deadline is|budget is|allergic to)\b",
        r"^(?:please )?remember(?: that|:| this)|\bkeep (?:your |the )?(?:answers|replies|responses)\b",
    ),
    "finished": (
        r"\b(?:done|finished|completed?|fixed|resolved|merged|shipped|deployed|sent|handled|sorted|ticked|passe?s?|passing"
        r"|wrote|written|ran|built|made|paid|told|took|did|set up|put|is in|are in|is live|now|already|\w{3,}ed)\b",
    ),
    "cancelled": (
        r"\b(?:skip|scrap|forget (?:about|the)|never ?mind|cancel|no need|don't bother|no longer need|not needed)",
    ),
    "unfinished": (
        r"n't\b|\b(?:not|still|yet|will|need|needs|todo|next|remaining|fail\w*|can't|cannot|later|tomorrow|should|if)\b|'ll\b",
    ),
}

CHINESE = {
    "decision": (
        r"(?:^|[，：；]|我们?|咱们?|那就?|最终|最后|已经?)(?:决定|选择了|选定|选用|敲定|采用|改用|选了)(?!权|因素|于)",
        r"(?:那就|就|还是|统一|一律)(?:用|选|按|走|定|采用|改成|保留|订|买|住)|定(?:了|下来|成|为|在)|^(?:决定|结论)[:：]",
        r"我用了?.{1,30}(?:而不是|没用|没有用)|拍板",
    ),
    "user decision": (
        r"(?:用|走|选|按|改成|换成|订|定|保留).{1,25}吧|(?:以后|今后|从现在).{0,15}(?:都|一律|统一|只)",
        r"不(?:做|上|用|要|换|加|考虑).{0,12}了|砍掉|保持不变|(?:维持|继续用|改成|换成).{1,20}",
    ),
    "not decision": (
        r"如果|假如|要是|是否|要不要|也许|可能|或者|建议|考虑一下|还没|没有?决定|没定|未定|待定|取决|可以|还是.{1,12}好|去年|当初",
        r"一定|肯定|稳定|固定|绑定|锁定|确定了吗|定位|[他她]们?(?:已经)?(?:决定|选)",
    ),
    "pending": (
        r"^(?:待办|待处理|待完成|下一步|后续|遗留|剩余|还差)[^：:]{0,4}[:：].",
        r"还(?:需要?|得|要|差|剩|欠)|还没有?(?!想|定|决定|确定)|尚未|仍需|有待|需要.{1,20}完成|记得.{2}|别忘了|提醒我|下一步(?:是|要)",
        r"(?:留|放|推|等)到(?:明天|下|以后|周|月|节后)|(?:明天|下周|回头|稍后|之后|改天|晚点|周[一二三四五六日末]).{0,12}(?:再|我来|我去)",
        r"我(?:明天|下周|回头|稍后|今晚|周[一二三四五六日末])",
    ),
    "not pending": (
        r"如果|假如|要是|是否|要不要|也许|可能|没有(?:待办|遗留|剩余|其他)|不需要|不用|无需|[:：]无|需要我|还记得|我记得",
    ),
    "decision list": (r"^(?:已|最终|关键)?(?:决定|决策|结论|确定)(?:事项|如下)?$",),
    "pending list": (r"^.{0,6}(?:待办|待处理|待完成|下一步|后续|遗留|剩余|剩下|未完成|还没做|还差|还剩).{0,6}$",),
    "wish": (r"我(?:更|比较)?(?:喜欢|希望|习惯|不喜欢)|必须|不要|不能|禁止|务必|一律|记住|以后都",),
    "finished": (r"已|完成|完了|好了|搞定|通过|过了|了[。，！]|了$",),
    "cancelled": (r"不用.{0,12}了|不做了|取消|算了|砍掉",),
    "unfinished": (r"还没|还需|还得|还要|还差|尚未|没有?|失败|待|明天|下周",),
}


def says(cue: str, sentence: str) -> bool:
    lower = sentence[:600].lower().replace("\u2019", "'")
    chinese = not lower.isascii() and any("\u4e00" <= char <= "\u9fff" for char in lower)
    return any(re.search(pattern, lower) for pattern in (CHINESE if chinese else ENGLISH)[cue])
