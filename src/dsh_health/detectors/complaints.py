"""Prompts in which a person says that the work is not right, in English or Chinese."""

import re
from enum import IntEnum


class Complaint(IntEnum):
    NONE = 0
    BROKEN = 1  # it does not work
    STILL = 2  # it still does not, so this was said or tried before


_FAULT = (
    r"broken|fail\w*|wrong|missing|crash\w*|blank|empty|stuck|hang\w*|freez\w*|frozen|errors?|bugs?|bugg\w+|issues?"
    r"|problems?|exceptions?|[45]0\d|red|throws?|times? out|timing out"
)
_STILL = rf"""(?ix)
    \bstill\b(?!\ (?:need|want|have\ to|think|like|prefer|should|must|keep|work(?:s|ing)\b|pass))
      [^.!?\n]{{0,32}}?(?:\b(?:not|no|nothing|cannot|cant|wont|doesnt|isnt|dont|same|there|here|happen\w*|{_FAULT})\b|n['’]t)
  | \b(?:{_FAULT})\b[^.!?\n]{{0,20}}\b(?:still|again|persists?|remains?|is\ back)\b
  | \bsame\ (?:error|problem|issue|bug|failure|crash)|^same\ (?:thing|result|as\ before)
  | \b(?:nothing|no)\ (?:has\ )?(?:changed?|difference|luck)\b
  | (?:\bnot|n['’]?t)\ (?:been\ )?(?:fix(?:ed)?|help(?:ed)?|solved?)(?:\ (?:it|that|anything|yet))?\ ?(?:[.!,]|$)
  | (?:\bnot|n['’]?t)\ work\w*\ (?:either|again)|\bi\ (?:already|just)\ (?:told|said)|\bhow\ many\ times\ (?:do|must)\ i
  | (?:还是|仍然|仍旧|依然|依旧|照样|始终|仍)[^，。？！,.?!\n]{{0,8}}?
      (?:不(?![用要是错必如])|没(?!问题|关系|必要)|无法|未能|有问题|[报出]错|错[的误了]|失败|一样|同样
      |老样子|原来|[这那]样|存在|空[的白]|[白黑]屏|乱码|卡[住死着在]|崩|闪退|超时|旧的|异常|error|bug|[45]0\d)
  | 还(?:没有?(?:好|修|解决|生效|出来|显示|成功|改)|不(?:行|对|能|可以)|有(?:问题|错|bug)|报错)
  | 又(?:[报出]错|出问题|失败|不(?:行|对|能|见)|[坏崩挂卡断错]|没(?:了|反应))|(?:也|还)(?:不行|没用)
  | (?:问题|错误|bug)(?:依旧|依然|还在|仍)|没有?(?:任何|什么|啥)?(?:变化|改变|改善|解决|修好|修复|改好)
  | (?:一样|同样|相同)的(?:问题|错误|报错)|(?:说|讲)了(?:多少|好几|几)[遍次]
"""
_BROKEN = r"""(?ix)
    (?:\bnot|n['’]?t|\bno\ longer|\bstopped)\ (?:work|load|show|start|open|appear|render|respond
      |there\b|right\b|what\ i)
  | \b(?:is|are|it['’]?s|now|you)\ (?:broken?|wrong|missing|gone|blank)\b
  | \bnothing\ (?:happen|show|appear)
  | \bit\ (?:fails|failed|crash|hangs)|\b(?:can['’]?t|cannot|don['’]?t)\ see\b
  | \b(?:got|get|getting)\ (?:an|this|the)\ error
  | 不行|不对|不好使|不生效|不显示|不见了|不能用
  | [用动点]不了|打不开|看不[到见]|[起出]不来|连不上|进不去|[白黑]屏|闪退|崩了|卡[住死]了?
  | 没有?(?:反应|效果|生效|显示|出现|看到|成功)|没用[啊呀。！，]?$|[报出]错[了啊：:]|^报错|错了|失败了
"""


# Each English phrase above has one of these. Most prompts have none, and are spared the patterns.
_CUES = (
    *("still", "same", "again", "persist", "remain", "is back", "no", "nt ", "nt.", "n't", "n’t", "told", "said"),
    *(
        "many times",
        "stopped",
        "broke",
        "wrong",
        "missing",
        "gone",
        "blank",
        "it fail",
        "it crash",
        "it hang",
        " error",
    ),
)


def complaint_in(prompt: str) -> Complaint:
    lowered = f"{prompt.lower()} "
    if prompt.isascii() and not any(map(lowered.__contains__, _CUES)):
        return Complaint.NONE
    if re.search(_STILL, prompt):
        return Complaint.STILL
    return Complaint.BROKEN if re.search(_BROKEN, prompt) else Complaint.NONE
