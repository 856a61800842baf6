"""The wordings that mark a decision, an open item or a standing wish, in English and Chinese.

Each is matched against one lower-cased sentence. Chinese cues are apart, so English text never compiles them.
A "user" cue counts only in a prompt: from a model, the same words narrate a step or give advice.
"""

from __future__ import annotations

import re

_CLAUSE = r"(?:^|[,;:—] ?|\b(?:so|then|and|but|ok|okay|also|yes|yeah|fine|actually),? )(?:just |please )?"
_WE = r"\b(?:we|i)"
_WILL = r"(?:'ll| will|'re going to| are going to) (?:just |also )?"
_ARE = r"(?:'re|'?m| are| am) "
_NOT = r"(?:n't|\bnot|\b(?:have|has|is|are|did|was)nt)"
_CHOOSE = (
    r"(?:use|go|keep|stick|stay|switch|drop|adopt|make it|take|skip|move|standardi[sz]e|pin|cap|call it|settle|pick"
    r"|ditch|scrap|leave|store|host|limit|hold off|postpone|cut|ship|define|treat|require|default|charge|buy|book)\b"
    r"(?! on\b(?! the)| ahead| a (?:look|break|step)| back| through| over| going| you)"
)
_WHEN = (
    r"\b(?:tomorrow|tonight|later|afterwards|over the|in the morning|myself|once |after (?:the|that|lunch)"
    r"|(?:next|this) (?:week|weekend|month|sprint|time|session|afternoon|evening)|before the|at some point"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day)"
)

ENGLISH = {
    "decision": (
        rf"(?:{_WE}(?:'ve| have)? (?:also |just |finally |both |all |now )?|{_CLAUSE})"
        r"(?:decided|chosen?|opted|(?:settled|landed) on|(?:went|gone) with|agreed (?:to|on|that)|picked(?! up))\b",
        rf"\bwe{_WILL}(?:not )?{_CHOOSE}",
        rf"\bi{_WILL}(?:go with|stick (?:with|to)|stay with|take the \w+(?: \w+)?(?:[.,]|$))",
        rf"\bi{_WILL}(?:use|keep|split|store|put|make)\b.{{3,120}}\b(?:because|since|so that)\b",
        rf"(?:{_WE}{_ARE}|{_CLAUSE})(?:going (?:with|for (?!a ))|sticking (?:with|to)|staying (?:on|with)|opting)",
        rf"{_WE}{_ARE}(?:switching|keeping|dropping|standardi[sz]ing|targeting)\b",
        rf"{_WE}{_ARE}not (?:doing|going with|using|adding|supporting|migrating|switching|buying)\b",
        rf"{_WE}(?:'\w+| are| am| will)? (?:us(?:ing|ed?)|kept|keep|put|made|set|stored?|replaced|wrote|built)\b"
        r".{0,120}\b(?:rather than|instead of)",
        r"\bi (?:switched|moved|pinned|capped|kept) .{3,80}\b(?:because|since|so that)\b",
        r"^(?:final |design )?(?:decision|decided|choice|verdict|final answer|final call|agreed)\b ?[:,—-] ?\w",
        r"\bnew (?:rule|policy) ?[:,—-]|\b(?:the|our|my) (?:final )?(?:decision|choice|pick) is\b",
        r"\bis the (?:approach|plan|winner|way to go)\b|\boff the table\b|\bwhat (?:i'm|we're) going with\b",
        r"\w it is(?:[.!,;]|$| then)|\b(?:that's|it's) (?:settled|decided|final)\b.{12}",
    ),
    "firm decision": (r"^(?:so |ok,? )?(?:we|i)(?:'ve| have)? (?:decided|chose|agreed)\b(?!.* (?:ago|last year))",),
    "firm pending": (r"^to-?do ?: ?(?!none|nothing)\w",),
    "user decision": (
        rf"\blet'?s (?:just |also )?(?:{_CHOOSE}|do (?!it|that|this|the next)|not\b)",
        r"\bwe(?:'ll| will) (?:just )?(?!need|have|see|be|get|talk|come|know|find|want|lose|check|look|start|continue"
        rf"|deal|miss|test|try|do the|\w+ (?:it|that|this)[.!]?$|.*{_WHEN})\w",
        r"\bwe (?:won't|will not) (?!be|have|need|know|get|see|make it)\w",
        r"^(?:(?!\b(?:is|was|are|were|meant?|said|got|gets?|\w+ed)\b|'s).){3,60} rather than \w",
        r"^(?:the |use )?\S+, not \w",
        rf"{_WE}(?:'ve| have)? ruled out\b|\b(?:is|are) (?:out of scope|rejected|excluded)(?:[.,;]|$| because| for)",
        r"\bthat's final\b|\block (?:that|it) in\b|\bmade up (?:my|our) minds?\b|\bbecomes the default\b",
        rf"^(?:ok,? )?(?:then|so) we {_CHOOSE}|\b(?:i'?ll|we'll) pass on\b",
        rf"{_CLAUSE}(?:go (?:with|for)|going with|stick (?:with|to)|stay (?:on|with)|standardi[sz]e on|settle on)\b",
        rf"{_CLAUSE}(?:switch to(?!.{{0,30}} branch)|switching|keeping|dropping)\b",
        rf"{_CLAUSE}(?:scrap|ditch|default to|forget the|hold off on)\b",
        rf"{_CLAUSE}(?:skip the|keep (?:the|a) \w+ \w|treat .{{3,60}} as|leave the .{{3,40}} (?:up|in|on|as|alone))",
        rf"{_WE}{_ARE}(?:taking (?!a )|skipping|cutting|killing|scrapping|postponing|adopting|cancell?ing)",
        rf"{_WE}{_ARE}\w+ing .{{3,60}} instead\b",
        r"\bwe(?:'re| are) (?:moving|migrating|rolling out|shipping|publishing|launching) (?:\S+ ){0,3}(?:to|in|with) ",
        r"\bwe(?:'re not| are not| aren't) (?!getting|seeing|having|feeling|making|going to make|\w*thing)\w+ing\b",
        r"\b(?:we (?:don't|never|do not)|no) .{3,80}, ever\b|\bis (?:plenty|the one)\b|\bdoing that one\b",
        r"\b(?:from now on|going forward|from here on|from here out)\b",
        r"\w stays?\b(?: where| as| put| until| for now| in | out of|[.,;]|$)",
        rf"{_CLAUSE}(?:use|keep|pin|store|return|put) .{{2,80}}"
        r"(?:instead|rather than|, not? |, like |for now|, then|because|always)",
        rf"{_CLAUSE}(?:make (?:it|the \w+)|cap (?:\w+ ){{1,4}}at|limit (?:\w+ ){{1,4}}to) [£$€]?\d",
        r"^(?:ok(?:ay)?|fine|yes|yeah|right|alright|good|agreed)[,.]? (?:just )?(?:use|keep|drop|skip|take the) ",
        r"^(?:ok,? |yes,? )?(?:go )?(?:option|plan|approach) (?:[a-d1-4]|one|two|three)(?:[.,!]|$| please| then)",
        rf"{_CLAUSE}no \w+(?: \w+)? (?:this (?:time|year|round)|for now|after all)\b",
        r"\bwill be .{3,60} for (?:v\d|now|the mvp|launch)\b",
        r"^[\w£$€][^,]{2,50},? then[.!]?$|\w wins[.,!]",
    ),
    "not decision": (
        rf"{_NOT} (?:yet |really |even )?(?:decided|chosen|settled|agreed|picked|sure)|\bundecided|\bleaning\b",
        r"\b(?:(?<!even )if|whether|unless|maybe|perhaps|might|could|would|should we|suppose|wonder|probably)\b",
        r"\b(?:last year|years ago|back in|used to|originally|in (?:19|20)[012]\d|thinking|says|said)\b",
        r"\b(?:keep|stay) (?:you|me|in touch|in mind|an eye|going)",
        r"(?<!stays )\b(?:what|how|why|where|as|whatever|which|that) (?:\w+ ){0,3}it is\b",
    ),
    "pending": (
        r"^(?:to[- ]?do(?: for \w+)?|pending|next|next steps?|next up|remaining|outstanding|(?:one )?follow[- ]?up"
        r"|(?:action|open) item|still (?:to \w+|open)|left to do|not done(?: yet)?|note to self|reminder|for later"
        r"|(?:one )?loose end|add to (?:my|the) list) ?[:—] ?\w",
        r"\bstill (?:needs?|ha(?:ve|s) to|to (?:do|be|come)|gotta|owe|waiting (?:on|for)|on (?:my|the) list)\b",
        r"(?:\bis|\bare|'s) still (?:open|outstanding|missing|left|needed|owed|unfinished|untested)\b",
        r"\bstill pending(?:[.,;]|$)",
        rf"{_NOT} (?:been |yet )?(?:\S+ ){{0,6}}yet\b|\bnot yet \w+|\byet to\b|\bremains? to be (?!seen)",
        r"\b(?:remains?|is|are) (?:outstanding|unfinished|left (?:to|for))\b|\boutstanding[.;]",
        r"\bthat (?:only |just )?leaves\b|\bnext step is\b|\bwhat(?:'s| is) left is\b|\bwhat remains\b",
        r"\b(?:only|one|last) (?:thing|piece|step|item) (?:left|remaining)\b",
        r"\bremaining (?:work|task|step|item)s? (?:is|are) (?!\w+ed\b)",
        r"\bremind me (?:to (?!be\b)|about .{3,60}(?:tomorrow|tmrw|later|next))",
        r"\b(?:don't|dont|mustn't|can't) (?:forget to|let me forget)\b",
        r"\bi owe\b|\bha(?:s|ve) to wait\b|\bcan wait (?:until|till)\b|\bhaven't got(?:ten)? a?round to\b",
        r"\b(?:separate|follow-up|later) (?:pr|commit|ticket|change)\b|\b(?:get|come back) to (?:it|that|this|them) ",
        r"\b(?:leav(?:e|ing)|left|deferr?(?:ed|ing)?|park(?:ed|ing)?|sav(?:e|ing)) .{0,60}\b(?:for|until|till|to) "
        r"(?:later|tomorrow|next|another|a follow|after)",
        r"\bnext,? (?:we|i)(?: need to| have to| must|'ll| will)\b",
        r"\bsome(?:one|body) (?:will |still |with \w+ )?(?:needs?|ha(?:s|ve)) to\b|\bdidn't get (?:a?round )?to\b",
        r"\bwill have to be \w+|\b(?:ha(?:s|ve) to|must) (?:be \w+ed|happen)\b.{0,20} (?:before|first)\b",
        r"\b(?:is|are) (?:blocked (?:on|by|until)|awaiting|untested)\b|\bremains open\b|\bas a follow-up\b",
        r"\b(?:just|only) the .{3,40} left to\b|\b(?:is|are) parked\b",
    ),
    "plan": (  # Pending too, unless the sentence makes a choice.
        rf"(?:{_WE}(?:'ll| will| need to| have to| must|'ve got to| gotta)|^(?:gotta|need to|have to|will)) "
        rf".{{0,100}}{_WHEN}",
        rf"{_WHEN}.{{0,30}}{_WE} (?:need|have) to\b",
        rf"{_WE}(?:'ll| will) (?:still |also )?(?:have|need) to\b",
    ),
    "not pending": (
        r"\b(?:nothing|none|no)\b(?: \w+){0,3} (?:left|pending|outstanding|remain\w*|open|to do|needed)\b",
        r"^\w+: (?:none|nothing)|\b(?:no longer|don't need|no need|want me to|let me)\b(?! forget)",
        r"\b(?:if|unless|maybe|might|would|someday|perhaps|whether|one moment|one sec\w*|says|said|why)\b",
        rf"{_NOT} (?:yet |really )?(?:decided|sure|know|convinced|been to)",
    ),
    "decision list": (r"^(?:key |design |final )?(?:decisions?(?: made)?|what we (?:decided|agreed)|agreed|decided)$",),
    "pending list": (
        r"^(?:[\w']+ ){0,4}(?:next steps?|to[- ]?dos?|remaining|remains?|follow[- ]?ups?|action items?|outstanding"
        r"|left|open (?:items?|tasks?|work)|still open|pending|not (?:yet )?done|known gaps|loose ends|next)"
        r"(?: \w+){0,3}$",
        r"^before (?:this|it|we|you) (?:\w+ ){0,3}(?:live|finished|done|merge\w*|ship\w*|release\w*|deploy\w*)$",
    ),
    "wish": (
        rf"{_WE} (?:really |much |usually |generally |strongly )?(?:prefer|hate|dislike|always want|never want)\b",
        rf"{_CLAUSE}(?:always|never|do not|don'?t|avoid) (?!mind|know|worry|think|forget|care|see|get|have|rem)\w",
        r"\b(?:(?<!it )must|mustn't|(?:we|you) (?:can't|cannot)(?! be))\b",
        r"\b(?:from now on|deadline is|budget is|allergic to)\b",
        r"^(?:please )?remember(?: that|:| this)|\bkeep (?:your |the )?(?:answers|replies|responses)\b",
    ),
    "finished": (
        r"\b(?:done|complete|sent|passe?s?|passing|wrote|written|ran|built|made|paid|told|took|did|set up|put)\b",
        r"\b(?:is in|are in|(?:is|'s) set|is live|now|already)\b",
        r"\b(?!look|open|review|start|inspect|notic|expect|tri|examin|consider|need|block|investigat|plann)\w{3,}ed\b",
    ),
    "cancelled": (
        r"\b(?:skip|scrap|forget (?:about|the)|never ?mind|cancel|no need|don't bother|no longer need|not needed)",
        r"\bwe(?:'re| are) (?:dropping|not doing)\b",
    ),
    "unfinished": (
        r"n't\b|'ll\b|\b(?:not|still|yet|will|needs?|todo|next|remaining|fail\w*|cannot|later|tomorrow|should|if)\b",
    ),
    "do the rest": (
        r"^(?:\w+[,.] )?(?:please |now )?(?:do|fix|add|finish|handle) (?:that|those|it|them|both|the rest)\b",
    ),
    "all finished": (
        r"^(?:ok,? )?all (?:done|finished)\b|\b(?:everything|the rest) is (?:now )?(?:done|finished|complete)",
        r"\b(?:finished|did) the rest\b|\bnothing (?:is )?(?:left|remains)\b|^both are (?:now )?done",
        r"\ball (?:\w+ )?(?:tasks|items|steps) are (?:now )?(?:done|finished|complete)",
    ),
    "task finished": (
        r"^(?:all |it's |that's )?(?:done|finished|completed?|fixed|resolved|shipped)\b",
        r"\b(?:is|are) (?:now |all )?(?:done|finished|complete|fixed|resolved)\b",
    ),
    "dropped": (r"\b(?:never ?mind|forget about|abandon|call off)\b",),
    "forgetful": (r"\bi (?:don't|do not|can't|cannot) (?:remember|recall|know|have|see|find)|\bno (?:memory|record)",),
    "checked": (r"\btests? (?:now |all )?pass|\bcommitted\b",),
    "under way": (r"\b(?:moving on|halfway|so far|step \d|first|\d+ of \d+|in progress|next|working on)\b",),
    "narration": (r"\bi (?:still )?(?:need|have) to (?:check|read|look|see|inspect|confirm|find)\b|^next,? i",),
    "explanation": (r"^(?:(?:can|could) you )?(?:explain|(?:why|how|what) (?:does|do(?! (?:we|i|you)\b)|is an?))\b",),
    "choice": (r"\b(?:or|vs|versus|either|options?|which|recommend|suggest|whereas|shall i)\b",),
    "borrowed text": (  # What follows, and the answer, are neither speaker's own plans.
        r"^(?:(?:please|can you|could you) )?(?:translate|proofread|rephrase|reword|tighten|role-?play|pretend)\b",
        r"^(?:(?:please|can you|could you) )?(?:summari[sz]e|rewrite|edit) (?:this|these|the following)\b.{0,60}:",
    ),
}

CHINESE = {
    "decision": (
        r"(?:^|[，：；]|我们?|咱们?|那就?|最终|最后|已经?)(?:决定|选择了|选定|选用|敲定|采用|改用|选了)(?!权|因素|于)",
        r"(?:那就|就|还是|统一|一律)(?:用|选|按|走|定|采用|改成|保留|订|买|住)|定(?:了|下来|成|为|在)|^(?:决定|结论)[:：]",
        r"我用了?.{1,30}(?:而不是|没用|没有用)|拍板|敲定|最终用",
    ),
    "firm decision": (r"^我们?(?:已经?)?决定",),
    "firm pending": (r"^待办[:：](?!无)",),
    "user decision": (
        r"(?:用|走|选|按|改成|换成|订|定|保留).{1,25}吧|(?:以后|今后|从现在).{0,15}(?:都|一律|统一|只)",
        r"不再?(?:做|用|要|换|加|考虑|去|带|装|买|搬|改|迁|报|支持|引入|升级|拆|订|续).{0,12}了",
        r"(?:^|，)不(?:上|引入|做)|砍掉|保持不变|只?保留(?:，|。|$|.{1,10}就行)|(?:维持|继续用|换成).{1,20}",
        r"(?:按|选|用|就)(?:方案|第)[一二三四1-4a-d]|从.{1,6}起|按.{1,12}来|以.{1,15}为准|一律|直接(?:上|用|走)|^只(?:维护|支持|做)",
        r"(?:^|，|那)就.{1,12}吧|(?<![决确设指规约否肯稳固绑锁一搞])定(?![时位期义制单金价]).{1,8}[了条个]|^那(?:我们?)?还是",
    ),
    "not decision": (
        r"如果|假如|要是|是否|要不要|也许|可能|或者|建议|考虑一下|还没|没有?决定|没定|未定|待定|取决|可以|还是.{1,12}好|去年|当初",
        r"(?<!统)一定|肯定|稳定|固定|绑定|锁定|确定了吗|定位|搞定",
        r"(?:[他她]们?|同事|朋友|对方|隔壁.?)(?:已经|最[终后]|也)?(?:决定|选|采用|改用)",
    ),
    "pending": (
        r"^(?:待办|待处理|待完成|下一步|后续|遗留|剩余|还差)[^：:]{0,4}[:：].",
        r"还(?:需要?|得|差|剩|欠)|(?:我|接下来|后面|之后)还要|还没有?(?!想|定|决定|确定)|尚未|仍需|有待|只剩|就差|需要.{1,20}完成",
        r"记得.{2}|别忘了|提醒我|下一步(?:是|要)|(?:留|放|推|等)到(?:明天|下|以后|周|月|节后)",
    ),
    "plan": (
        r"(?:明天|下周|回头|稍后|之后|改天|晚点|周[一二三四五六日末]).{0,12}(?:再|我来|我去|我得|要去)",
        r"我(?:明天|下周|回头|稍后|今晚|周[一二三四五六日末])|等.{2,12}再[^见]|接下来我?(?:会|将|要)",
    ),
    "not pending": (
        r"如果|假如|要是|是否|要不要|也许|可能|没有(?:待办|遗留|剩余|其他)|不需要|不用|无需|[:：]无|需要我|还记得|我记得",
        r"稍等|会(?:根据|自动)|还没.{1,8}就|失败后",
    ),
    "decision list": (r"^(?:已|最终|关键)?(?:决定|决策|结论|确定)(?:事项|如下)?$",),
    "pending list": (
        r"^.{0,6}(?:待办|待处理|待完成|下一步|后续|遗留|剩余|剩下|未完成|还没做|还差|还剩|接下来要|需要你).{0,6}$",
    ),
    "wish": (r"我(?:更|比较)?(?:喜欢|希望|习惯|不喜欢)|必须|不要|(?:我们|你|绝|都)不能|禁止|务必|一律|记住|以后都",),
    "finished": (r"已|完成|完了|好了|搞定|通过|过了|了[。，！]|了$",),
    "cancelled": (r"不用.{0,12}了|不做了|取消|算了|砍掉",),
    "unfinished": (r"还没|还需|还得|还要|还差|尚未|没有?|失败|待|明天|下周",),
    "do the rest": (r"(?:这个|那个|这些|剩下的)也?(?:一起|都)?(?:做|改|修|加|补)",),
    "all finished": (r"(?:全部|都)(?:已经?)?(?:完成|做完|搞定)|没有(?:待办|遗留)",),
    "task finished": (r"已完成|完成了|^完成|搞定|[改修做]好了",),
    "dropped": (r"算了|不做了|放弃",),
    "forgetful": (r"不记得|不知道|没有.{0,6}记",),
    "checked": (r"测试.{0,4}通过|已提交",),
    "under way": (r"第.步|接下来|下一步|正在|一半",),
    "narration": (r"(?:看|确认|查|检查)一下",),
    "explanation": (r"为什么|是什么|是怎么|解释|什么意思|区别|当时",),
    "choice": (r"还是|哪个|哪种|或者|也可以|方案|推荐|建议|要么",),
    "borrowed text": (r"^.{0,12}(?:翻译|翻成|译成|润色|改写|扮演)",),
}


def says(cue: str, sentence: str) -> bool:
    lower = sentence[:600].lower().replace("\u2019", "'")
    chinese = not lower.isascii() and any("\u4e00" <= char <= "\u9fff" for char in lower)
    return any(re.search(pattern, lower) for pattern in (CHINESE if chinese else ENGLISH)[cue])
